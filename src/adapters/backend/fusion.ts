/** The bias and the activation of tfjs's fused kernels. */
import type { Primitives } from '../../at/core/primitives/index.js';
import { type Shape, numelOf } from '../../at/core/shape.js';
import type { Tensor } from '../../at/core/tensor.js';
import type { Finish } from '../host/simd/arena/windows.js';
import { reshaped } from '../host/views.js';
import { binary, formulas, unary } from './elementwise.js';
import { type FastKernel, type Inputs, type Shapes, scalar } from './kernel.js';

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
export const isPerChannel = (sizes: Shape, product: Shape): boolean =>
  sizes.length <= product.length &&
  numelOf(sizes) === (sizes.at(-1) ?? 1) &&
  [1, product.at(-1)].includes(numelOf(sizes));

const FINISHES: Readonly<Record<string, ((inputs: Inputs, attrs: Fusion) => Finish) | undefined>> = {
  linear: ({ bias }) => ({ bias }),
  relu: ({ bias }) => ({ bias, low: 0 }),
  relu6: ({ bias }) => ({ bias, low: 0, high: 6 }),
  prelu: ({ bias, preluActivationWeights }) => ({ bias, slope: preluActivationWeights }),
  leakyrelu: ({ bias }, { leakyreluAlpha }) => ({ bias, slope: scalar(leakyreluAlpha ?? 0) }),
};

/** The same as `finished`, for a kernel that applies them as it writes the product. Undefined if it cannot. */
export function finishFor(
  product: Shape,
  { bias, preluActivationWeights }: Shapes,
  { activation }: Fusion,
): (typeof FINISHES)[string] {
  const fits = [bias, preluActivationWeights].every((sizes) => !sizes || isPerChannel(sizes, product));
  return fits ? FINISHES[activation ?? 'linear'] : undefined;
}
