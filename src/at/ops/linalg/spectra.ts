// What the eigenvalue and singular value decompositions share.
import { type DType, type Tensor, castTo } from '../../core/index.js';
import { checkInfo } from './checks.js';
import { diagonalOf, identityLike, infoCodes } from './matrices.js';

/**
 * Replaces each matrix that is not finite by zeros, so that no iteration sees it.
 * The function returned gives a result its dtype, and makes it NaN for those matrices.
 */
export function setAsideNonFinite(work: Tensor): (result: Tensor, dtype: DType) => Tensor {
  const isBad = work.isfinite().all([-2, -1], true).logical_not();
  work.masked_fill_(isBad, 0);
  return (result, dtype) => castTo(result.masked_fill_(isBad, NaN), dtype);
}

export function checkConverged(info: Tensor, caller: string, values: string): void {
  const reason = (code: number): string =>
    'The algorithm failed to converge because the input matrix is ill-conditioned or has too many repeated ' +
    `${values} (error code: ${code}).`;
  checkInfo(infoCodes(info), caller, reason);
}

/** The matrix of `values[j] - values[i]`, with ones on the diagonal. */
export function gapsOf(values: Tensor): Tensor {
  return values
    .unsqueeze(-2)
    .sub(values.unsqueeze(-1))
    .add(identityLike(values, values.size(-1)));
}

export const offDiagonal = (matrices: Tensor): Tensor => matrices.sub(diagonalOf(matrices).diag_embed());

/** Whether a loss ignores the phases of complex vectors, given the products of the vectors and their gradients. */
export function ignoresPhase(products: Tensor): boolean {
  return !products.dtype.is_complex || !diagonalOf(products).imag.abs().gt(1e-2).any().item();
}

/** `left · diag(values) · right`. */
export const recompose = (left: Tensor, values: Tensor, right: Tensor): Tensor =>
  left.mul(values.unsqueeze(-2)).matmul(right);
