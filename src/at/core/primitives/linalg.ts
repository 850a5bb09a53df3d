import type { Tensor } from '../tensor.js';

/**
 * Factorisations, on the host alone. They work in place, with LAPACK's storage and its 1-based pivots and `info`.
 *
 * Every argument is a float64 or complex128 batch of column-major matrices, with the first argument's batch shape;
 * one that is only read may be broadcast. A vector is one column and `info` is 1 by 1. Outputs start as zeros.
 */
export interface LinalgPrimitives {
  /** `getrf`: LU with row pivoting. `isSingle` says that the elements came from single precision. */
  lu(a: Tensor, pivots: Tensor, info: Tensor, isSingle: boolean): void;
  /** Row `i` of the pivoted matrix is row `order[i]`, from 0, of the original. */
  pivotOrder(order: Tensor, pivots: Tensor): void;
  /** `potrf` on the lower triangle. */
  cholesky(a: Tensor, info: Tensor): void;
  /** `sytrf` or `hetrf` on the lower triangle. */
  ldl(a: Tensor, pivots: Tensor, info: Tensor, hermitian: boolean): void;
  /** `sytrs` or `hetrs`. */
  solveLdl(b: Tensor, factors: Tensor, pivots: Tensor, hermitian: boolean): void;
  /** `b = a⁻¹ b`, reading one triangle of `a`. */
  solveTriangular(b: Tensor, a: Tensor, upper: boolean, unitDiagonal: boolean): void;
  /** `geqrf`: Householder QR. */
  qr(a: Tensor, tau: Tensor): void;
  /** Of a finite matrix whose lower triangle is read. Values ascend. `vectors` has no rows if they are unwanted. */
  eigh(a: Tensor, values: Tensor, vectors: Tensor, info: Tensor): void;
  /** Of a finite complex matrix, likewise. With `isReal`, each value is real or followed by its conjugate. */
  eig(a: Tensor, values: Tensor, vectors: Tensor, info: Tensor, isReal: boolean): void;
  /** Of a finite matrix that is not wide. Values descend. `u` and `v` have no rows if they are unwanted. */
  svd(a: Tensor, u: Tensor, values: Tensor, v: Tensor, info: Tensor): void;
}
