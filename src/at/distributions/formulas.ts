import { type Shape, Tensor, range } from '../core/index.js';
import { solve_triangular } from '../generated/namespaces/linalg.js';
import { eye } from '../generated/namespaces/torch.js';
import { finfo } from '../ops/creation/limits.js';
import { diagonalOf } from '../ops/linalg/matrices.js';

// Pieces of arithmetic that several distributions share.

export { diagonalOf };
export { EULER } from '../ops/special/numerics/gamma.js';
export const LOG_TWO_PI = Math.log(2 * Math.PI);

export const oneMinus = (x: Tensor): Tensor => x.neg().add(1);

export const logBeta = (a: Tensor, b: Tensor): Tensor => a.lgamma().add(b.lgamma()).sub(a.add(b).lgamma());

export const logFactorial = (n: Tensor): Tensor => n.add(1).lgamma();

export const aboveZero = (x: Tensor): Tensor => x.clamp(finfo(x.dtype).tiny);

export const sumLast = (values: Tensor, count: number): Tensor =>
  count === 0 ? values : values.sum(range(count).map((dim) => -1 - dim));

export const identityLike = (matrices: Tensor): Tensor => eye(matrices.size(-1), { dtype: matrices.dtype });

/** Of the matrix whose Cholesky factor is given. */
export const halfLogDeterminant = (factor: Tensor): Tensor => diagonalOf(factor).log().sum(-1);

export const solveLower = (factor: Tensor, columns: Tensor): Tensor =>
  solve_triangular(factor, columns, { upper: false });

/** Applies a batch of matrices to vectors. A single matrix takes them all as columns, so that it is not copied for each. */
export function forColumns(matrices: Tensor, vectors: Tensor, apply: (columns: Tensor) => Tensor): Tensor {
  if (matrices.ndim > 2) return apply(vectors.unsqueeze(-1)).squeeze(-1);
  const rows = apply(vectors.reshape(-1, vectors.size(-1)).t()).t();
  return rows.reshape(vectors.sizes.with(-1, rows.size(-1)));
}

export const timesVectors = (matrices: Tensor, vectors: Tensor): Tensor =>
  forColumns(matrices, vectors, (columns) => matrices.matmul(columns)).contiguous();

/** A parameter that may be a plain number. */
export type Operand = Tensor | number;

export function times(a: Operand, b: Operand): Operand {
  if (a instanceof Tensor) return a.mul(b);
  return b instanceof Tensor ? b.mul(a) : a * b;
}

export const broadcastTogether = (a: Shape, b: Shape): boolean =>
  a.every((size, dim) => size === 1 || [size, 1].includes(b[dim + b.length - a.length] ?? 1));
