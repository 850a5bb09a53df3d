import { type Tensor, castTo, checkKernel } from '../../core/index.js';
import { type Sig, aten, op, saving } from '../../dispatch/index.js';
import {
  checkFloating,
  checkInfo,
  checkOldSystem,
  checkSquare,
  checkSystem,
  checkTwoDims,
  isLapackType,
  notDefinite,
  notInvertible,
} from './checks.js';
import {
  batchOf,
  blank,
  broadcastBatch,
  diagonalOf,
  expandBatch,
  identityLike,
  infoCodes,
  triangleOf,
  wideType,
  workingCopy,
} from './matrices.js';
import * as numerics from './numerics/index.js';

/** Solves `AX = B`, or with `left: false` `XA = B`, reading only one triangle of `A`. */
export const linalg_solve_triangular: Sig.linalg_solve_triangular = op(
  aten(
    'linalg_solve_triangular(Tensor self, Tensor B, *, bool upper, bool left=True, bool unitriangular=False) -> Tensor',
    {
      forms: ['function', 'out'],
      forward({ self, B, upper, left, unitriangular }) {
        checkSystem(self, B, left, 'linalg.solve_triangular');
        const batch = broadcastBatch(B, self);
        checkKernel('triangular_solve_cpu', self.dtype, isLapackType);
        const x = workingCopy(expandBatch(left ? B : B.mT, batch), wideType(self.dtype));
        numerics.solveTriangular(
          x,
          expandBatch(workingCopy(left ? self : self.mT), batch),
          upper === left,
          unitriangular,
        );
        return castTo(left ? x : x.mT, self.dtype);
      },
      backward: saving(['self', 'result'], (g, { self, result, upper, left, unitriangular }, needs) => {
        const B = linalg_solve_triangular(self.mH, g, !upper, left, unitriangular);
        if (!needs.self) return { B };
        const whole = (left ? B.matmul(result.mH) : result.mH.matmul(B)).neg();
        return { B, self: upper ? whole.triu(Number(unitriangular)) : whole.tril(-unitriangular) };
      }),
    },
  ),
);

/** `r⁻ᴴ` from the right, for an upper triangular `r`. */
export const timesInverseAdjoint = (x: Tensor, r: Tensor): Tensor => linalg_solve_triangular(r.mH, x, false, false);

/** The older `linalg.solve_triangular`, which takes the right side first and also returns a copy of `A`. */
export const triangular_solve: Sig.triangular_solve = op(
  aten(
    'triangular_solve(Tensor self, Tensor A, bool upper=True, bool transpose=False, bool unitriangular=False) -> (Tensor solution, Tensor cloned_coefficient)',
    {
      forms: ['function', 'method', 'out'],
      forward({ self, A, upper, transpose, unitriangular }) {
        checkTwoDims(self, 'torch.triangular_solve: Expected b to', 'it ');
        checkTwoDims(A, 'torch.triangular_solve: Expected A to', 'it ');
        checkOldSystem(A, self, 'triangular_solve');
        const solution = linalg_solve_triangular(transpose ? A.mT : A, self, upper !== transpose, true, unitriangular);
        return [solution, expandBatch(A, batchOf(solution)).clone()];
      },
    },
  ),
);

/** `linalg.cholesky` that reports, instead of throwing, the order of the first minor that is not positive-definite. */
export const linalg_cholesky_ex: Sig.linalg_cholesky_ex = op(
  aten('linalg_cholesky_ex(Tensor self, *, bool upper=False, bool check_errors=False) -> (Tensor L, Tensor info)', {
    forms: ['function', 'out'],
    forward({ self, upper, check_errors }) {
      checkSquare(self, 'linalg.cholesky');
      checkFloating(self, 'linalg.cholesky');
      if (self.numel() > 0) checkKernel('cholesky_cpu', self.dtype, isLapackType);
      const [factor, info] = [workingCopy(upper ? self.mT : self), blank(batchOf(self), 1)];
      numerics.cholesky(factor, info);
      if (check_errors) checkInfo(infoCodes(info), 'linalg.cholesky_ex', notDefinite);
      return [triangleOf(castTo(upper ? factor.mT : factor, self.dtype), upper), infoCodes(info)];
    },
    backward: {
      self: saving('result', ([g], { result: [factor], upper }) => {
        const r = upper ? factor : factor.mH;
        const half = r
          .matmul(upper ? g.mH : g)
          .tril()
          .mul(0.5);
        return timesInverseAdjoint(linalg_solve_triangular(r, half.add(half.tril(-1).mH), true), r);
      }),
    },
  }),
);

/** The lower triangular `L` with `L Lᴴ = A`, for a Hermitian positive-definite `A`; with `upper`, its adjoint. */
export const linalg_cholesky: Sig.linalg_cholesky = op(
  aten('linalg_cholesky(Tensor self, *, bool upper=False) -> Tensor', {
    forms: ['function', 'out'],
    forward({ self, upper }) {
      const [factor, info] = linalg_cholesky_ex(self, upper);
      checkInfo(info, 'linalg.cholesky', notDefinite);
      return factor;
    },
  }),
);

/** Solves `AX = input`, given the Cholesky factor of `A`. */
export const cholesky_solve: Sig.cholesky_solve = op(
  aten('cholesky_solve(Tensor self, Tensor input2, bool upper=False) -> Tensor', {
    forms: ['function', 'method', 'out'],
    forward({ self, input2, upper }) {
      checkTwoDims(self, 'b should');
      checkTwoDims(input2, 'u should');
      checkOldSystem(input2, self, 'cholesky_solve');
      broadcastBatch(self, input2);
      checkKernel('cholesky_solve_cpu', self.dtype, isLapackType);
      const lower = castTo(upper ? input2.mH.resolve_conj() : input2, wideType(self.dtype));
      return castTo(linalg_solve_triangular(lower.mH, linalg_solve_triangular(lower, self, false), true), self.dtype);
    },
    backward: saving(['input2', 'result'], (g, { input2, result, upper }, needs) => {
      const self = g.cholesky_solve(input2, upper);
      if (!needs.input2) return { self };
      const outer = self.matmul(result.mH).neg();
      const hermitian = outer.add(outer.mH);
      return { self, input2: upper ? input2.matmul(hermitian) : hermitian.matmul(input2) };
    }),
  }),
);

/** The 1-based position of the first zero on each matrix's diagonal, or 0, as LAPACK's `info`. */
export function firstZeroOnDiagonal(matrices: Tensor): Tensor {
  const isZero = diagonalOf(matrices).eq(0);
  return isZero.cumsum(-1).eq(0).sum(-1).add(1).mul(isZero.any(-1));
}

/** The inverse of a matrix, given its Cholesky factor. */
export const cholesky_inverse: Sig.cholesky_inverse = op(
  aten('cholesky_inverse(Tensor self, bool upper=False) -> Tensor', {
    forms: ['function', 'method', 'out'],
    forward({ self, upper }) {
      checkSquare(self, 'cholesky_inverse');
      checkKernel('cholesky_inverse_out_cpu', self.dtype, isLapackType);
      checkInfo(firstZeroOnDiagonal(self), 'cholesky_inverse', notInvertible);
      return identityLike(self).cholesky_solve(self, upper);
    },
  }),
);
