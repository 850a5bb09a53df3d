/**
 * Factorisations, on the host. They work in place, with LAPACK's storage and its 1-based pivots and `info`.
 *
 * Every argument is a float64 or complex128 batch of column-major matrices, with the first argument's batch shape;
 * one that is only read may be broadcast. A vector is one column and `info` is 1 by 1. Outputs start as zeros.
 */
import type { Tensor } from '../../../core/index.js';
import { batched, eachMatrix } from './batches.js';
import { choleskyByPanels, luByPanels, needsPanels, solveByPanels } from './blocked.js';
import * as general from './eig.js';
import * as elimination from './elimination.js';
import * as reflectors from './reflectors.js';
import * as symmetric from './symmetric.js';

/** `getrf`: LU with row pivoting. `isSingle` says that the elements came from single precision. */
export const lu = (a: Tensor, pivots: Tensor, info: Tensor, isSingle: boolean): void =>
  needsPanels(a) ? eachMatrix(luByPanels, a, pivots, info) : batched(elimination.lu, a, pivots, info, isSingle);

/** Row `i` of the pivoted matrix is row `order[i]`, from 0, of the original. */
export const pivotOrder = (order: Tensor, pivots: Tensor): void => batched(elimination.pivotOrder, order, pivots);

/** `potrf` on the lower triangle. The upper one is left undefined. */
export const cholesky = (a: Tensor, info: Tensor): void =>
  needsPanels(a) ? eachMatrix(choleskyByPanels, a, info) : batched(elimination.cholesky, a, info);

/** `sytrf` or `hetrf` on the lower triangle. */
export const ldl = (a: Tensor, pivots: Tensor, info: Tensor, hermitian: boolean): void =>
  batched(elimination.ldl, a, pivots, info, hermitian);

/** `sytrs` or `hetrs`. */
export const solveLdl = (b: Tensor, factors: Tensor, pivots: Tensor, hermitian: boolean): void =>
  batched(elimination.solveLdl, b, factors, pivots, hermitian);

/** `b = a⁻¹ b`, reading one triangle of `a`. */
export const solveTriangular = (b: Tensor, a: Tensor, upper: boolean, unitDiagonal: boolean): void =>
  needsPanels(a)
    ? eachMatrix(solveByPanels, b, a, upper, unitDiagonal)
    : batched(elimination.solveTriangular, b, a, upper, unitDiagonal);

/** `geqrf`: Householder QR. */
export const qr = (a: Tensor, tau: Tensor): void => batched(reflectors.qr, a, tau);

/** Of a finite matrix whose lower triangle is read. Values ascend. `vectors` has no rows if they are unwanted. */
export const eigh = (a: Tensor, values: Tensor, vectors: Tensor, info: Tensor): void =>
  batched(symmetric.eigh, a, values, vectors, info);

/** Of a finite complex matrix, likewise. With `isReal`, each value is real or followed by its conjugate. */
export const eig = (a: Tensor, values: Tensor, vectors: Tensor, info: Tensor, isReal: boolean): void =>
  batched(general.eig, a, values, vectors, info, isReal);

/** Of a finite matrix that is not wide. Values descend. `u` and `v` have no rows if they are unwanted. */
export const svd = (a: Tensor, u: Tensor, values: Tensor, v: Tensor, info: Tensor): void =>
  batched(symmetric.svd, a, u, values, v, info);
