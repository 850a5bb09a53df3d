import { type TensorInfo, getKernel } from '@tensorflow/tfjs-core';
import { float32 } from '../../at/core/dtype.js';
import type { Primitives } from '../../at/core/primitives/index.js';
import { type Shape, range } from '../../at/core/shape.js';
import { type Tensor, newTensor } from '../../at/core/tensor.js';
import { type AtenBackend, BACKEND_NAME } from './backend.js';

export interface Call<Attrs> {
  readonly inputs: Readonly<Record<string, TensorInfo>>;
  readonly attrs: Attrs;
  readonly backend: AtenBackend;
  readonly host: Primitives;
}

/**
 * A tfjs kernel for inputs that are all float32 and not empty.
 * It returns null to leave a call, such as one that must fail in tfjs's words, to the stock kernel.
 */
export type FastKernel<Attrs = never> = (call: Call<Attrs>) => TensorInfo | null;

export const floats = (sizes: Shape): Tensor => newTensor(sizes, float32);

export function scalar(host: Primitives, value: number): Tensor {
  const result = floats([]);
  host.fill(result, value);
  return result;
}

/** The sum of all elements, which is NaN or infinite if any of them is. */
export function total(host: Primitives, tensor: Tensor): number {
  const sum = floats(tensor.sizes.map(() => 1));
  host.reduce(sum, 'sum', tensor, range(tensor.ndim));
  return sum.storage.read(float32)[0] as number;
}

/** Stock kernels add up in float64, so a sum that overflows here is left to them. */
export function unlessOverflowed({ backend, host }: Call<unknown>, out: Tensor, shape?: Shape): TensorInfo | null {
  return Number.isFinite(total(host, out)) ? backend.handOver(out, shape) : null;
}

/** Calls a kernel from within another, unseen by the engine. */
export function callKernel(
  backend: AtenBackend,
  name: string,
  inputs: Record<string, TensorInfo>,
  attrs: Record<string, number> = {},
): TensorInfo {
  return getKernel(name, BACKEND_NAME).kernelFunc({ inputs, attrs, backend }) as TensorInfo;
}

export interface Fusion {
  readonly activation?: string;
  readonly leakyreluAlpha?: number;
  readonly dataFormat?: string;
}

const ACTIVATIONS: Readonly<Record<string, string>> = {
  linear: 'Identity',
  relu: 'Relu',
  relu6: 'Relu6',
  elu: 'Elu',
  prelu: 'Prelu',
  leakyrelu: 'LeakyRelu',
  sigmoid: 'Sigmoid',
};

/** The fused form of a kernel: a bias, then an activation. */
export function fused<Attrs>(kernel: FastKernel<Attrs>): FastKernel<Attrs & Fusion> {
  return (call) => {
    const { backend, inputs, attrs } = call;
    const activation = ACTIVATIONS[attrs.activation ?? 'linear'];
    const product = activation ? kernel(call) : null;
    if (product === null) return null;
    const perChannel = (info: TensorInfo): TensorInfo =>
      attrs.dataFormat === 'NCHW' && info?.shape.length === 1 ? { ...info, shape: [info.shape[0], 1, 1] } : info;
    const x = inputs.bias ? callKernel(backend, 'Add', { a: product, b: perChannel(inputs.bias) }) : product;
    const alpha = perChannel(inputs.preluActivationWeights);
    const result = callKernel(backend, activation, { x, alpha }, { alpha: attrs.leakyreluAlpha as number });
    for (const step of new Set([product, x])) backend.disposeIntermediateTensorInfo(step);
    return result;
  };
}
