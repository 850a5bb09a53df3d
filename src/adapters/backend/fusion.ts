/** The bias and the activation of tfjs's fused kernels. */
import type { Primitives } from '../../at/core/primitives/index.js';
import type { Tensor } from '../../at/core/tensor.js';
import type { Finish } from '../host/simd/arena/windows.js';
import { reshaped } from '../host/views.js';
import { binary, formulas, unary } from './elementwise.js';
import { type FastKernel, type Inputs, scalar } from './kernel.js';

export interface Fusion {
  readonly activation?: string;
  readonly leakyreluAlpha?: number;
  readonly dataFormat?: string;
}

const ACTIVATIONS: Readonly<Record<string, FastKernel | undefined>> = {
  relu: unary('relu'),
  relu6: formulas.Relu6,
  elu: formulas.Elu,
  prelu: formulas.Prelu,
  leakyrelu: formulas.LeakyRelu,
  sigmoid: unary('sigmoid'),
};

/** Applies both to a product, each in a pass of its own. */
export function finished(
  product: Tensor,
  { bias, preluActivationWeights }: Inputs,
  attrs: Fusion,
  host: Primitives,
): Tensor | null {
  const { activation = 'linear', leakyreluAlpha, dataFormat } = attrs;
  const perChannel = (x: Tensor): Tensor =>
    dataFormat === 'NCHW' && x.ndim === 1 ? reshaped(x, [x.sizes[0], 1, 1]) : x;
  const run = (kernel: FastKernel | undefined, inputs: Inputs): Tensor | null =>
    (kernel?.(inputs, {} as never, host) ?? null) as Tensor | null;
  const x = bias ? run(binary('add'), { a: product, b: perChannel(bias) }) : product;
  if (x === null || activation === 'linear') return x;
  const alpha = activation === 'prelu' ? perChannel(preluActivationWeights) : scalar(leakyreluAlpha ?? 0);
  return run(ACTIVATIONS[activation], { x, alpha });
}

/** Whether a tensor has one element, or one for each place along `product`'s last dimension. */
export const isPerChannel = (x: Tensor, product: Tensor): boolean =>
  x.ndim <= product.ndim && (x.numel() === 1 || (x.numel() === x.size(-1) && x.numel() === product.size(-1)));

const CLAMPS: Readonly<Record<string, Finish | undefined>> = {
  linear: {},
  relu: { low: 0 },
  relu6: { low: 0, high: 6 },
};

/** The same as `finished`, for a kernel that applies them as it writes `product`. Null if it cannot. */
export function finishOf(product: Tensor, { bias, preluActivationWeights }: Inputs, attrs: Fusion): Finish | null {
  const { activation = 'linear', leakyreluAlpha } = attrs;
  const slope =
    activation === 'prelu'
      ? preluActivationWeights
      : activation === 'leakyrelu'
        ? scalar(leakyreluAlpha ?? 0)
        : undefined;
  const clamp = slope ? CLAMPS.linear : CLAMPS[activation];
  const fits = clamp && [bias, slope].every((x) => !x || isPerChannel(x, product));
  return fits ? { bias, slope, low: clamp.low, high: clamp.high } : null;
}
