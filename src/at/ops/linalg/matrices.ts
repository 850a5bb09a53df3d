// What the ops on batches of matrices share.
import { is_grad_enabled } from '../../autograd/grad-mode.js';
import {
  type DType,
  type Shape,
  type Tensor,
  castTo,
  check,
  complex128,
  copyOf,
  float64,
  infer_size,
  int32,
  newTensor,
  sameShape,
} from '../../core/index.js';
import type { Described } from '../../dispatch/index.js';
import { eye } from '../creation/filled.js';
import { cat } from '../shapes/join.js';
import { isLapackType } from './checks.js';

export const batchOf = ({ sizes }: Described): Shape => sizes.slice(0, -2);

export const broadcastBatch = (a: Tensor, b: Tensor): Shape => infer_size(batchOf(a), batchOf(b));

export const expandBatch = (matrices: Tensor, batch: Shape): Tensor =>
  matrices.expand([...batch, ...matrices.sizes.slice(-2)]);

export const shorterSide = (matrices: Tensor): number => Math.min(matrices.size(-1), matrices.size(-2));

/** The dtype in which factorisations are computed. */
export const wideType = (dtype: DType): DType => (dtype.is_complex ? complex128 : float64);

/** Column-major zeros, for a primitive to fill. */
export function blank(batch: Shape, rows: number, columns = 1, dtype = float64): Tensor {
  return newTensor([...batch, columns, rows], dtype).mT;
}

/** A column-major copy in double precision, for a primitive to work on. */
export function workingCopy(matrices: Tensor, dtype = wideType(matrices.dtype)): Tensor {
  return copyOf(matrices, dtype, blank(batchOf(matrices), matrices.size(-2), matrices.size(-1)).strides);
}

/** A primitive's `info` as users get it. */
export const infoCodes = (info: Tensor): Tensor => castTo(info, int32).view(batchOf(info));

/** What an op returns in place of a result that it was told not to compute. */
export const omitted = (dtype: DType): Tensor => newTensor([0], dtype);

export function identityLike(like: Tensor, rows = like.sizes[like.ndim - 2], columns = rows): Tensor {
  return eye(rows, columns, { dtype: like.dtype });
}

export const diagonalOf = (matrices: Tensor): Tensor => matrices.diagonal(0, -2, -1);

export const realPart = (tensor: Tensor): Tensor => (tensor.dtype.is_complex ? tensor.real : tensor);

/** One triangle, with zeros in the other. Unlike `tril` and `triu`, it is column-major, as LAPACK leaves it. */
export function triangleOf(matrices: Tensor, upper: boolean): Tensor {
  return (upper ? matrices.mT.tril() : matrices.mT.triu()).contiguous().mT;
}

/** Cuts a dimension to `size`, or fills it up with zeros. */
export function resized(tensor: Tensor, dim: number, size: number): Tensor {
  const missing = size - tensor.size(dim);
  if (missing <= 0) return missing === 0 ? tensor : tensor.narrow(dim, 0, size);
  return cat([tensor, tensor.new_zeros(tensor.sizes.with(dim, missing))], dim);
}

/** The product of matrices, from the left. */
export const chain = (...factors: Tensor[]): Tensor => factors.reduce((product, factor) => product.matmul(factor));

/** Whether autograd will want more of an op than its value. */
export const isTracked = (tensor: Tensor): boolean => tensor.requires_grad && is_grad_enabled();

/** Whether the right side of a system is a batch of vectors, by NumPy's rule. */
export const isVectorSide = (a: Tensor, b: Described): boolean =>
  b.sizes.length === 1 || sameShape(a.sizes.slice(0, -1), b.sizes);

/** The gap between 1 and the next number. */
export function epsilonOf(dtype: DType): number {
  check(isLapackType(dtype), "This function doesn't handle types other than float and double");
  return dtype.to_real() === float64 ? 2 ** -52 : 2 ** -23;
}
