import type { Derivative } from '../../autograd/derivative.js';
import {
  type DType,
  Flag,
  NotImplementedError,
  RuntimeError,
  type Tensor,
  firstElement,
  scalarTensor,
} from '../../core/index.js';
import { saving, zeroGradient } from '../../dispatch/index.js';
import type { Unary } from './rule.js';

type Slope = { self: Derivative<Unary & { result: Tensor }, Tensor, Tensor> };

/** `conj`, without the cost of a call for real tensors. */
export const conjugate = (x: Tensor): Tensor => (x.dtype.is_complex ? x.conj() : x);

/** The `backward` of a function whose derivative is `formula(input)`. */
export function slope(formula: (x: Tensor) => Tensor): Slope {
  return { self: saving('self', (g, { self }) => g.mul(conjugate(formula(self)))) };
}

/** The `backward` of a function whose derivative is `1 / formula(input)`. */
export function inverseSlope(formula: (x: Tensor) => Tensor): Slope {
  return { self: saving('self', (g, { self }) => g.div(conjugate(formula(self)))) };
}

/** The `backward` of a function whose derivative is `formula(result)`. */
export function slopeFromResult(formula: (y: Tensor) => Tensor): Slope {
  return { self: saving('result', (g, { result }) => g.mul(conjugate(formula(result)))) };
}

/** The `backward` of a step function. */
export const FLAT: Slope = { self: zeroGradient };

/** The `backward` of an op for which PyTorch has declared none. */
export function noDerivative(name: string): () => never {
  return () => {
    throw new RuntimeError(`derivative for aten::${name} is not implemented`);
  };
}

/** The `backward` of an op for which PyTorch has declared that there is none. */
export function unimplementedDerivative(name: string): () => never {
  return () => {
    throw new NotImplementedError(`the derivative for '${name}' is not implemented.`);
  };
}

/** A saved operand, which may be a Python number, as an ordinary tensor of the dtype that was computed in. */
export function promoted(saved: Tensor, dtype: DType): Tensor {
  if (saved.flags & Flag.wrappedNumber) return scalarTensor(firstElement(saved), dtype);
  return saved.dtype === dtype ? saved : saved.to(dtype);
}

/** Ones in place of zeros, to divide by where the quotient will not count. */
export const nonZero = (tensor: Tensor): Tensor => tensor.masked_fill(tensor.eq(0), 1);
