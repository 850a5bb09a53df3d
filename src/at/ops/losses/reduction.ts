import { type Tensor, checkValue, formatSize, numelOf, range, sameShape, warn } from '../../core/index.js';
import type { Described } from '../../dispatch/index.js';
import type { Fused } from '../pointwise/fusion.js';

/** ATen's codes for how a loss is reduced. */
export const Reduction = { none: 0, mean: 1, sum: 2 } as const;

/** The keywords by which `nn.functional` names a reduction. The first two are from before `reduction` existed. */
export interface ReductionKeywords {
  readonly size_average?: boolean | null;
  readonly reduce?: boolean | null;
  readonly reduction: string;
}

export function reductionCode({ size_average = null, reduce = null, reduction }: ReductionKeywords): number {
  if (size_average !== null || reduce !== null) {
    const name = reduce === false ? 'none' : size_average === false ? 'sum' : 'mean';
    warn(`size_average and reduce args will be deprecated, please use reduction='${name}' instead.`);
    return Reduction[name];
  }
  if (reduction === 'elementwise_mean') {
    warn("reduction='elementwise_mean' is deprecated. Please use reduction='mean' instead.");
    return Reduction.mean;
  }
  checkValue(Object.hasOwn(Reduction, reduction), `${reduction} is not a valid value for reduction`);
  return Reduction[reduction as keyof typeof Reduction];
}

export function reduced(losses: Tensor, reduction: number): Tensor {
  return reduction === Reduction.mean ? losses.mean() : reduction === Reduction.sum ? losses.sum() : losses;
}

/** `reduced` for losses that a formula gives, in the shape and dtype of `input`. A total never holds them all. */
export function reducedLosses(losses: Fused, reduction: number, input: Tensor, ...others: (Tensor | number)[]): Tensor {
  if (reduction !== Reduction.mean && reduction !== Reduction.sum) return losses(input, ...others);
  const total = losses.sum(range(input.ndim), input, ...others).view([]);
  return (reduction === Reduction.mean ? total.div(input.numel()) : total).to(input.dtype);
}

/** The gradient for each of the losses that were reduced. */
export function unreduced(grad: Tensor, reduction: number, losses: Described): Tensor {
  return reduction === Reduction.mean ? grad.div(numelOf(losses.sizes)) : grad;
}

/** C++'s `number - tensor`, which first casts the number to the tensor's dtype. */
export function numberMinus(number: number, tensor: Tensor): Tensor {
  return tensor.new_full([], number).sub(tensor);
}

export function warnIfBroadcast(input: Tensor, target: Tensor): void {
  if (sameShape(input.sizes, target.sizes)) return;
  warn(
    `Using a target size (${formatSize(target.sizes)}) that is different to the input size (${formatSize(input.sizes)}). ` +
      'This will likely lead to incorrect results due to broadcasting. Please ensure they have the same size.',
  );
}
