// What the public functions decompose into in exported programs.
import type { Tensor } from '../../core/index.js';
import { type Sig, aten, op } from '../../dispatch/index.js';
import { checkInfo, notDefinite, notInvertible, notSolvable } from './checks.js';
import { linalg_det, linalg_slogdet } from './determinants.js';
import { linalg_lu_factor_ex } from './lu.js';
import { linalg_solve_ex } from './solve.js';

function factorsOf(a: Tensor): [LU: Tensor, pivots: Tensor] {
  const [factors, pivots] = linalg_lu_factor_ex(a.detach());
  return [factors, pivots];
}

/** `linalg.det` with the factorisation. */
export const _linalg_det: Sig._linalg_det = op(
  aten('_linalg_det(Tensor A) -> (Tensor result, Tensor LU, Tensor pivots)', {
    forms: [],
    forward: ({ A }) => [linalg_det(A), ...factorsOf(A)],
  }),
);

/** `linalg.slogdet` with the factorisation. */
export const _linalg_slogdet: Sig._linalg_slogdet = op(
  aten('_linalg_slogdet(Tensor A) -> (Tensor sign, Tensor logabsdet, Tensor LU, Tensor pivots)', {
    forms: [],
    forward({ A }) {
      const [sign, logabsdet] = linalg_slogdet(A);
      return [sign, logabsdet, ...factorsOf(A)];
    },
  }),
);

/** `linalg.solve_ex` with the factorisation. */
export const _linalg_solve_ex: Sig._linalg_solve_ex = op(
  aten(
    '_linalg_solve_ex(Tensor A, Tensor B, *, bool left=True, bool check_errors=False) -> (Tensor result, Tensor LU, Tensor pivots, Tensor info)',
    {
      forms: [],
      forward({ A, B, left, check_errors }) {
        const [result, info] = linalg_solve_ex(A, B, { left, check_errors });
        return [result, ...factorsOf(A), info];
      },
    },
  ),
);

function reasonOf(caller: string): (code: number) => string {
  if (caller.includes('inv')) return notInvertible;
  if (caller.includes('solve')) return notSolvable;
  return caller.includes('cholesky') ? notDefinite : (code) => `The algorithm failed with error code ${code}.`;
}

/** Throws for the first matrix whose `info` is not zero. */
export const _linalg_check_errors: Sig._linalg_check_errors = op(
  aten('_linalg_check_errors(Tensor info, str api_name, *, bool is_matrix) -> ()', {
    forms: [],
    forward: ({ info, api_name }) => checkInfo(info, api_name, reasonOf(api_name)),
  }),
);
