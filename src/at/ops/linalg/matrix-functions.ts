import { type Tensor, castTo, check, contiguous_format } from '../../core/index.js';
import { type Sig, alias, aten, isAbsent, op, saving } from '../../dispatch/index.js';
import { cat } from '../shapes/join.js';
import { checkFloating, checkIsMatrix, checkSquare } from './checks.js';
import { linalg_eigh } from './eigen.js';
import { chain, identityLike, wideType } from './matrices.js';
import { linalg_inv, solveMatrices } from './solve.js';
import { recompose } from './spectra.js';
import { linalg_svd } from './svd.js';

/** A square matrix to a whole power. A negative power needs its inverse. */
export const linalg_matrix_power: Sig.linalg_matrix_power = op(
  aten('linalg_matrix_power(Tensor self, int n) -> Tensor', {
    forms: ['function', 'out'],
    forward({ self, n }) {
      checkSquare(self, 'linalg.matrix_power');
      if (n === 0) return self.clone({ memory_format: contiguous_format }).copy_(identityLike(self));
      const power = (base: Tensor, count: number): Tensor => {
        if (count === 1) return base;
        const even = power(base.matmul(base), Math.floor(count / 2));
        return count % 2 ? even.matmul(base) : even;
      };
      return n === 1 ? self.clone() : power(n < 0 ? linalg_inv(self) : self, Math.abs(n));
    },
  }),
);

/** Another name for `linalg.matrix_power`. */
export const matrix_power: Sig.matrix_power = alias('matrix_power', linalg_matrix_power, ['function', 'method', 'out']);

const factorial = (n: number): number => (n < 2 ? 1 : n * factorial(n - 1));

/** Halves each matrix until its norm is at most 1, sums 20 terms of the series in groups of four, and squares back. */
function exponential(a: Tensor): Tensor {
  const norm = a.abs().sum(-2, true).amax(-1, true);
  const halvings = norm.log2().ceil().clamp_min(0).masked_fill(norm.isfinite().logical_not(), NaN);
  const small = a.mul(halvings.neg().exp2());
  const square = small.matmul(small);
  const powers = [identityLike(a), small, square, square.matmul(small)];
  const fourth = square.matmul(square);
  const withGroup = (total: Tensor, first: number): Tensor =>
    powers.reduce((sum, power, i) => sum.add(power, 1 / factorial(first + i)), total);
  let result = withGroup(a.new_zeros([]), 16);
  for (let first = 12; first >= 0; first -= 4) result = withGroup(result.matmul(fourth), first);
  for (let done = 0; halvings.gt(done).any().item(); done++)
    result = result.matmul(result).where(halvings.gt(done), result);
  return result;
}

/** The matrix exponential, `Σ Aᵏ / k!`. */
export const linalg_matrix_exp: Sig.linalg_matrix_exp = op(
  aten('linalg_matrix_exp(Tensor self) -> Tensor', {
    forward({ self }) {
      checkSquare(self, 'linalg.matrix_exp');
      checkFloating(self, 'linalg.matrix_exp');
      return self.size(-1) <= 1 ? self.exp() : castTo(exponential(castTo(self, wideType(self.dtype))), self.dtype);
    },
    backward: {
      // The derivative in a direction is a corner of the exponential of a block matrix.
      self: saving('self', (g, { self }) => {
        const n = self.size(-1);
        const blocks = cat([cat([self.mH, g], -1), cat([self.new_zeros(self.sizes), self.mH], -1)], -2);
        return linalg_matrix_exp(blocks).narrow(-2, 0, n).narrow(-1, n, n);
      }),
    },
  }),
);

/** Another name for `linalg.matrix_exp`. */
export const matrix_exp: Sig.matrix_exp = alias('matrix_exp', linalg_matrix_exp, ['function', 'method']);

/** Solves `HX + XH = C`, given the eigenvalues and eigenvectors of the Hermitian `H`. */
function solveLyapunov(values: Tensor, vectors: Tensor, c: Tensor): Tensor {
  const sums = values.unsqueeze(-1).add(values.unsqueeze(-2));
  return chain(vectors, chain(vectors.mH, c, vectors).div(sums), vectors.mH);
}

const hermitianPart = (matrices: Tensor): Tensor => matrices.add(matrices.mH).mul(0.5);

/** The positive-definite square root of a Hermitian positive-definite matrix, whose lower triangle is read. */
export const linalg_matrix_sqrth: Sig.linalg_matrix_sqrth = op(
  aten('linalg_matrix_sqrth(Tensor self) -> Tensor', {
    forward({ self }) {
      checkSquare(self, 'linalg.matrix_sqrth');
      checkFloating(self, 'linalg.matrix_sqrth', false);
      const [values, vectors] = linalg_eigh(self);
      return hermitianPart(recompose(vectors, values.clamp_min(0).sqrt(), vectors.mH));
    },
    backward: {
      self: saving('self', (g, { self }) => {
        const [values, vectors] = linalg_eigh(self);
        return solveLyapunov(values.clamp_min(0).sqrt(), vectors, hermitianPart(g));
      }),
    },
  }),
);

/** `A = UH`, with orthonormal columns and a Hermitian positive-semidefinite matrix. `A` must not be wide. */
export const linalg_polar: Sig.linalg_polar = op(
  aten('linalg_polar(Tensor A) -> (Tensor U, Tensor H)', {
    forms: ['function', 'out'],
    forward({ A }) {
      checkIsMatrix(A, 'linalg.polar');
      check(
        A.size(-2) >= A.size(-1),
        () =>
          `linalg.polar: input must have at least as many rows as columns, but got ${A.size(-2)} by ${A.size(-1)} matrices`,
      );
      checkFloating(A, 'linalg.polar');
      const [u, values, vh] = linalg_svd(A, false);
      return [u.matmul(vh), hermitianPart(recompose(vh.mH, values, vh))];
    },
    backward: {
      // From `H² = AᴴA` and `U = A H⁻¹`.
      A: saving(['A', 'result'], ([gU, gH], { A, result: [u, h] }) => {
        const direct = isAbsent(gU) ? gU : solveMatrices(h, gU, false);
        const [values, vectors] = linalg_eigh(h);
        return direct.add(A.matmul(solveLyapunov(values, vectors, hermitianPart(gH.sub(u.mH.matmul(direct))))), 2);
      }),
    },
  }),
);

/** `diagonal`, by default of the last two dimensions. */
export const linalg_diagonal: Sig.linalg_diagonal = op(
  aten('linalg_diagonal(Tensor(a) A, *, int offset=0, int dim1=-2, int dim2=-1) -> Tensor(a)', {
    forward: ({ A, offset, dim1, dim2 }) => A.diagonal(offset, dim1, dim2),
  }),
);
