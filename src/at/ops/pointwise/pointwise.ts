import {
  type BinaryOp,
  type DType,
  Flag,
  type Shape,
  type Tensor,
  castTo,
  checkCanCast,
  checkNoInternalOverlap,
  checkNoPartialOverlap,
  computeType,
  infer_size,
  newTensor,
  prims,
  safeFrom,
  sameShape,
  stridesFollowing,
} from '../../core/index.js';
import { checkResultShape } from '../../dispatch/index.js';

export function broadcastShape(inputs: readonly Tensor[]): Shape {
  let { sizes } = inputs[0];
  for (let i = 1; i < inputs.length; i++) {
    if (!sameShape(sizes, inputs[i].sizes)) sizes = infer_size(sizes, inputs[i].sizes);
  }
  return sizes;
}

/**
 * Makes the checks that all pointwise ops share, in PyTorch's order, and returns the tensor to fill:
 * `target` where it has the dtype, or else a new one that keeps the inputs' order of dimensions.
 */
export function pointwiseOutput(inputs: readonly Tensor[], dtype: DType, target?: Tensor): Tensor {
  if (target !== undefined) {
    checkNoInternalOverlap(target);
    for (const input of inputs) checkNoPartialOverlap(target, input);
  }
  const sizes = broadcastShape(inputs);
  if (target !== undefined) {
    checkResultShape(target, sizes);
    checkCanCast(dtype, target.dtype);
    if (target.dtype === dtype) return target;
  }
  return newTensor(sizes, dtype, stridesFollowing(sizes, inputs));
}

/** An input in the dtype that is computed in, which writing `out` cannot disturb. */
export function operand(input: Tensor, dtype: DType, out: Tensor): Tensor {
  return input.dtype === dtype ? safeFrom(out, input) : castTo(input, dtype);
}

/** `operand` for arithmetic, in which a Python number beside a 16-bit float keeps float32's precision. */
export function preciseOperand(input: Tensor, dtype: DType, out: Tensor): Tensor {
  return operand(input, input.flags & Flag.wrappedNumber && out.ndim > 0 ? computeType(dtype) : dtype, out);
}

/** One of the four arithmetic primitives on promoted operands. */
export function arithmetic(op: BinaryOp, a: Tensor, b: Tensor, dtype: DType, target?: Tensor): Tensor {
  const out = pointwiseOutput([a, b], dtype, target);
  prims.binary(out, op, operand(a, dtype, out), preciseOperand(b, dtype, out));
  return out;
}
