import {
  type DType,
  type ScalarLike,
  type Shape,
  type Tensor,
  check,
  formatShape,
  is_expandable_to,
  newTensor,
  noteOperand,
  prims,
  sameShape,
  scalarEquals,
  scalarTensor,
  toNumber,
} from '../../core/index.js';

/** `beta * self + alpha * …`, the part that the `add…` products share. */
export interface Sum {
  readonly self: Tensor;
  readonly beta: ScalarLike;
  readonly alpha: ScalarLike;
}

/** The product of checked matrices or batches. `sum.self` is not read where `beta` is 0, so its NaNs do not spread. */
export function product(a: Tensor, b: Tensor, sum?: Sum): Tensor {
  const { dtype } = a;
  const out = newTensor(a.sizes.with(-1, b.sizes[b.ndim - 1]), dtype);
  // The kernels read the right operand in place, or the left where the result is narrow.
  if (dtype.is_floating_point) noteOperand(out.size(-1) < Math.min(16, out.size(-2)) ? a : b);
  if (sum === undefined) {
    prims.matmul(out, a, b);
    return out;
  }
  const { self, beta, alpha } = sum;
  const addend = scalarEquals(beta, 0) ? null : self;
  if (dtype.is_floating_point) {
    prims.matmul(out, a, b, { alpha: toNumber(alpha), beta: toNumber(beta), addend });
    return out;
  }
  prims.matmul(out, a, b);
  out.mul_(scalarTensor(alpha, dtype));
  return addend === null ? out : out.add_(addend.mul(scalarTensor(beta, dtype)));
}

/** Throws `expand`'s error unless the tensor broadcasts to `sizes`. */
export function checkExpands(tensor: Tensor, sizes: Shape): void {
  if (!is_expandable_to(tensor.sizes, sizes)) tensor.expand(sizes);
}

/** ATen's checks on the tensor that a structured op writes in place. */
export function checkInplaceResult(target: Tensor | undefined, sizes: Shape, dtype: DType): void {
  if (target === undefined) return;
  check(
    target.dtype === dtype,
    () =>
      `Bad in-place call: input tensor dtype ${target.dtype.cppName} and output tensor dtype ${dtype.cppName} should match`,
  );
  check(
    sameShape(target.sizes, sizes),
    () =>
      `Bad in-place call: input tensor size ${formatShape(target.sizes)} and output tensor size ${formatShape(sizes)} should match`,
  );
}
