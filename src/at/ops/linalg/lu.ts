import {
  RuntimeError,
  type Tensor,
  castTo,
  check,
  checkKernel,
  checkValue,
  float64,
  formatShape,
  int32,
  int64,
  isIntegral,
  numbersOf,
  sameShape,
} from '../../core/index.js';
import { type Sig, aten, op, python, saving } from '../../dispatch/index.js';
import {
  checkFloating,
  checkInfo,
  checkOldSystem,
  checkSameDType,
  checkSquare,
  checkSystem,
  isLapackType,
} from './checks.js';
import {
  batchOf,
  blank,
  broadcastBatch,
  expandBatch,
  identityLike,
  infoCodes,
  omitted,
  resized,
  shorterSide,
  workingCopy,
} from './matrices.js';
import { linalg_solve_triangular, timesInverseAdjoint } from './triangular.js';
import * as numerics from './numerics/index.js';

function checkHasMatrices({ sizes }: Tensor, caller: string): void {
  check(
    sizes.length >= 2,
    () => `${caller}: Expected tensor with 2 or more dimensions. Got size: ${formatShape(sizes)} instead`,
  );
}

/** The packed factors in double precision, the pivots and `info`. Not recorded. */
export function factorLU(a: Tensor): [factors: Tensor, pivots: Tensor, info: Tensor] {
  checkKernel('lu_cpu', a.dtype, isLapackType);
  const [factors, pivots, info] = [workingCopy(a), blank(batchOf(a), shorterSide(a)), blank(batchOf(a), 1)];
  numerics.lu(factors, pivots, info, a.dtype !== factors.dtype);
  return [factors, castTo(pivots, int32).squeeze(-1), infoCodes(info)];
}

/** The column of row numbers that a factorisation's swaps lead to. */
export const _pivot_order: Sig._pivot_order = op(
  python('_pivot_order(Tensor pivots, int rows) -> Tensor', {
    forms: [],
    forward({ pivots, rows }) {
      const order = blank(pivots.sizes.slice(0, -1), rows);
      numerics.pivotOrder(order, workingCopy(pivots.unsqueeze(-1)));
      return castTo(order, int64);
    },
    backward: null,
  }),
);

/** Multiplies by the permutation `P` of `A = PLU`, or by its transpose. */
function permuteRows(matrices: Tensor, pivots: Tensor, transposed: boolean): Tensor {
  const rows = _pivot_order(pivots, matrices.size(-2));
  const source = expandBatch(matrices, broadcastBatch(matrices, rows));
  return source.gather(-2, (transposed ? rows : rows.argsort(-2)).expand(source.sizes));
}

/** Solves `AX = B` or `Aᴴ X = B` from the factors of `A`. */
export function solveLU(factors: Tensor, pivots: Tensor, b: Tensor, adjoint = false): Tensor {
  const packed = adjoint ? factors.mH : factors;
  const half = linalg_solve_triangular(packed, adjoint ? b : permuteRows(b, pivots, true), false, true, !adjoint);
  const x = linalg_solve_triangular(packed, half, true, true, adjoint);
  return adjoint ? permuteRows(x, pivots, false) : x;
}

function splitFactors(packed: Tensor): [lower: Tensor, upper: Tensor] {
  const k = shorterSide(packed);
  return [
    packed
      .narrow(-1, 0, k)
      .tril(-1)
      .add(identityLike(packed, packed.size(-2), k)),
    packed.narrow(-2, 0, k).triu(),
  ];
}

function factorGradient(g: Tensor, packed: Tensor): Tensor {
  const [m, n, k] = [packed.size(-2), packed.size(-1), shorterSide(packed)];
  const [lower, upper] = splitFactors(packed);
  const [gLower, gUpper] = [g.narrow(-1, 0, k).tril(-1), g.narrow(-2, 0, k).triu()];
  const gap = lower.mH.matmul(gLower).sub(gUpper.matmul(upper.mH));
  const throughLower = (x: Tensor): Tensor => linalg_solve_triangular(lower.narrow(-2, 0, k).mH, x, true, true, true);
  const throughUpper = (x: Tensor): Tensor => timesInverseAdjoint(x, upper.narrow(-1, 0, k));
  return m <= n
    ? throughLower(gUpper.add(resized(throughUpper(gap.tril(-1)), -1, n)))
    : throughUpper(gLower.sub(resized(throughLower(gap.triu()), -2, m)));
}

function checkFactors(info: Tensor, caller: string): void {
  const reason = (k: number): string =>
    `U[${k},${k}] is zero and using it on lu_solve would result in a division by zero. If you still want to perform ` +
    'the factorization, consider calling linalg.lu(A, pivot) or linalg.lu_factor_ex(A, pivot)';
  checkInfo(info, caller, reason, RuntimeError);
}

/** `linalg.lu_factor` that reports, instead of throwing, the position of the first zero pivot. */
export const linalg_lu_factor_ex: Sig.linalg_lu_factor_ex = op(
  aten(
    'linalg_lu_factor_ex(Tensor A, *, bool pivot=True, bool check_errors=False) -> (Tensor LU, Tensor pivots, Tensor info)',
    {
      forms: ['function', 'out'],
      forward({ A, pivot, check_errors }) {
        checkHasMatrices(A, 'torch.lu_factor');
        const isEmpty = A.numel() === 0;
        check(pivot || isEmpty, 'linalg.lu_factor: LU without pivoting is not implemented on the CPU');
        const [factors, pivots, info] = factorLU(isEmpty ? castTo(A, float64) : A);
        if (check_errors) checkFactors(info, 'torch.linalg.lu_factor_ex');
        return [castTo(factors, A.dtype), pivots, info];
      },
      backward: {
        A: saving('result', ([g], { result: [packed, pivots] }) =>
          permuteRows(factorGradient(g, packed), pivots, false),
        ),
      },
    },
  ),
);

/** The factors of `A = PLU` packed in one matrix, and the row swaps, counted from 1, that make up `P`. */
export const linalg_lu_factor: Sig.linalg_lu_factor = op(
  aten('linalg_lu_factor(Tensor A, *, bool pivot=True) -> (Tensor LU, Tensor pivots)', {
    forms: ['function', 'out'],
    forward({ A, pivot }) {
      const [factors, pivots, info] = linalg_lu_factor_ex(A, pivot);
      checkFactors(info, 'torch.linalg.lu_factor');
      return [factors, pivots];
    },
  }),
);

/** The older `linalg.lu_factor`, which never throws for a singular matrix. With `get_infos` it also returns `info`. */
export const lu: Sig.lu = op(
  python('lu(Tensor A, bool pivot=True, bool get_infos=False) -> Tensor[]', {
    forms: ['function', 'method', 'out'],
    forward({ A, pivot, get_infos }) {
      const result = linalg_lu_factor_ex(A, pivot);
      return get_infos ? result : result.slice(0, 2);
    },
  }),
);

/** Turns the output of `linalg.lu_factor` into the three matrices. */
export const lu_unpack: Sig.lu_unpack = op(
  aten(
    'lu_unpack(Tensor LU_data, Tensor LU_pivots, bool unpack_data=True, bool unpack_pivots=True) -> (Tensor P, Tensor L, Tensor U)',
    {
      forms: ['function', 'out'],
      forward({ LU_data: packed, LU_pivots: pivots, unpack_data, unpack_pivots }) {
        checkHasMatrices(packed, 'torch.lu_unpack');
        if (unpack_pivots) {
          const sizes = [...batchOf(packed), shorterSide(packed)];
          check(
            pivots.dtype === int32,
            'torch.lu_unpack: LU_pivots is expected to be a contiguous tensor of torch.int32 dtype.\n' +
              'Note: this function is intended to be used with the output produced by torch.linalg.lu_factor',
          );
          checkValue(
            sameShape(pivots.sizes, sizes),
            () =>
              `Expected LU_pivots to have shape ${formatShape(sizes)} but got ${formatShape(pivots.sizes)} instead.`,
          );
          check(
            numbersOf(pivots).every((row) => row >= 1 && row <= packed.size(-2)),
            'pivots passed to lu_unpack must be between 1 and LU.size(-2) inclusive.Did you properly pass the result of lu_factor?',
          );
        }
        const [lower, upper] = unpack_data ? splitFactors(packed) : [omitted(packed.dtype), omitted(packed.dtype)];
        return [unpack_pivots ? permuteRows(identityLike(packed), pivots, false) : omitted(packed.dtype), lower, upper];
      },
    },
  ),
);

/** `A = PLU`, with a permutation, a unit lower triangle and an upper triangle. */
export const linalg_lu: Sig.linalg_lu = op(
  aten('linalg_lu(Tensor A, *, bool pivot=True) -> (Tensor P, Tensor L, Tensor U)', {
    forms: ['function', 'out'],
    forward({ A, pivot }) {
      checkHasMatrices(A, 'linalg.lu');
      const [factors, pivots] = linalg_lu_factor_ex(A, pivot);
      return lu_unpack(factors, pivots, true, pivot);
    },
  }),
);

/** Solves `AX = B`, or with `left: false` `XA = B`, given the output of `linalg.lu_factor`. `adjoint` puts `Aᴴ` for `A`. */
export const linalg_lu_solve: Sig.linalg_lu_solve = op(
  aten('linalg_lu_solve(Tensor LU, Tensor pivots, Tensor B, *, bool left=True, bool adjoint=False) -> Tensor', {
    forms: ['function', 'out'],
    forward({ LU, pivots, B, left, adjoint }) {
      const caller = 'linalg.lu_solve';
      checkFloating(LU, `torch.${caller}`);
      checkSameDType(`${caller}: `, { LU, B });
      check(pivots.dtype === int32, `${caller}: pivots should be a Tensor of scalar type torch.int32`);
      checkSquare(LU, `torch.${caller}`);
      checkSystem(LU, B, left, caller);
      check(
        LU.size(-1) === pivots.size(-1),
        `${caller}: Number of pivots per batch should be same as the dimension of the matrix`,
      );
      check(
        sameShape(LU.sizes.slice(0, -1), pivots.sizes),
        () =>
          `${caller}: Expected LU.shape[:-1] and pivots.shape to be the same, but got pivots with shape ${formatShape(pivots.sizes)} instead`,
      );
      broadcastBatch(B, LU);
      for (const row of numbersOf(pivots)) {
        checkPivot(row >= 1, 'lu', 'be greater or equal to 1');
        checkPivot(row <= LU.size(-1), 'lu', 'be smaller or equal to LU.size(-2)');
      }
      checkKernel(`${caller}_cpu`, LU.dtype, isLapackType);
      return left ? solveLU(LU, pivots, B, adjoint) : solveLU(LU, pivots, B.mH, !adjoint).mH.resolve_conj();
    },
  }),
);

function checkPivot(isValid: boolean, kind: string, rule: string): void {
  check(
    isValid,
    () => `Pivots given to ${kind}_solve must all ${rule}. Did you properly pass the result of ${kind}_factor?`,
  );
}

/** The older `linalg.lu_solve`, which takes the right side first. */
export const lu_solve: Sig.lu_solve = op(
  aten('lu_solve(Tensor self, Tensor LU_data, Tensor LU_pivots) -> Tensor', {
    forms: ['function', 'method', 'out'],
    forward: ({ self, LU_data, LU_pivots }) => linalg_lu_solve(LU_data, LU_pivots, self),
  }),
);

const zeroBlock = (k: number): string => `D[${k},${k}] is zero, so the input matrix is singular.`;

/** `linalg.ldl_factor` that reports, instead of throwing, the position of the first zero in `D`. */
export const linalg_ldl_factor_ex: Sig.linalg_ldl_factor_ex = op(
  aten(
    'linalg_ldl_factor_ex(Tensor self, *, bool hermitian=False, bool check_errors=False) -> (Tensor LD, Tensor pivots, Tensor info)',
    {
      forms: ['function', 'out'],
      forward({ self, hermitian, check_errors }) {
        const caller = 'torch.linalg.ldl_factor_ex';
        checkSquare(self, caller);
        checkFloating(self, caller);
        if (self.numel() > 0) checkKernel('ldl_factor_kernel_cpu', self.dtype, isLapackType);
        const [factors, pivots, info] = [
          workingCopy(self.tril()),
          blank(batchOf(self), self.size(-1)),
          blank(batchOf(self), 1),
        ];
        numerics.ldl(factors, pivots, info, hermitian);
        if (check_errors) checkInfo(infoCodes(info), caller, zeroBlock);
        return [castTo(factors, self.dtype), castTo(pivots, int32).squeeze(-1), infoCodes(info)];
      },
      backward: {},
    },
  ),
);

/** `A = L D Lᵀ` for a symmetric matrix, or `L D Lᴴ` for a Hermitian one, packed as LAPACK's `sytrf` does. */
export const linalg_ldl_factor: Sig.linalg_ldl_factor = op(
  aten('linalg_ldl_factor(Tensor self, *, bool hermitian=False) -> (Tensor LD, Tensor pivots)', {
    forms: ['function', 'out'],
    forward({ self, hermitian }) {
      const [factors, pivots, info] = linalg_ldl_factor_ex(self, hermitian);
      checkInfo(info, 'torch.linalg.ldl_factor', zeroBlock);
      return [factors, pivots];
    },
  }),
);

/** Solves `AX = B`, given the output of `linalg.ldl_factor`. */
export const linalg_ldl_solve: Sig.linalg_ldl_solve = op(
  aten('linalg_ldl_solve(Tensor LD, Tensor pivots, Tensor B, *, bool hermitian=False) -> Tensor', {
    forms: ['function', 'out'],
    forward({ LD, pivots, B, hermitian }) {
      const caller = 'torch.linalg.ldl_solve';
      checkSquare(LD, caller);
      checkFloating(LD, caller);
      checkOldSystem(LD, B, caller);
      check(
        sameShape(LD.sizes.slice(0, -1), pivots.sizes),
        () =>
          `${caller}: Expected LD.shape[:-1] and pivots.shape to be the same, but got pivots with shape ${formatShape(pivots.sizes)} instead`,
      );
      check(isIntegral(pivots.dtype), `${caller}: Expected pivots to be integers. Got ${pivots.dtype.scalarName}`);
      const batch = broadcastBatch(B, LD);
      const x = workingCopy(expandBatch(B, batch));
      if (x.numel() === 0) return castTo(x, B.dtype);
      for (const row of numbersOf(pivots)) {
        checkPivot(row !== 0, 'ldl', 'satisfy |pivot| >= 1');
        checkPivot(Math.abs(row) <= LD.size(-1), 'ldl', 'satisfy |pivot| <= LD.size(-2)');
      }
      checkKernel('ldl_solve_kernel_cpu', LD.dtype, isLapackType);
      numerics.solveLdl(
        x,
        expandBatch(workingCopy(LD), batch),
        expandBatch(workingCopy(pivots.unsqueeze(-1)), batch),
        hermitian,
      );
      return castTo(x, B.dtype);
    },
    backward: {},
  }),
);

/** `linalg.lu_factor_ex` under its old name. */
export const _lu_with_info: Sig._lu_with_info = op(
  aten(
    '_lu_with_info(Tensor self, bool pivot=True, bool check_errors=True) -> (Tensor LU, Tensor pivots, Tensor info)',
    {
      forms: [],
      forward: ({ self, pivot }) => linalg_lu_factor_ex(self, { pivot }),
    },
  ),
);
