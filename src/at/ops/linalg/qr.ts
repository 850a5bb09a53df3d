import {
  NotImplementedError,
  type Shape,
  type Tensor,
  castTo,
  check,
  checkKernel,
  formatShape,
  sameShape,
} from '../../core/index.js';
import { type Sig, aten, op, saving } from '../../dispatch/index.js';
import { checkFloating, checkIsMatrix, isLapackType } from './checks.js';
import {
  batchOf,
  blank,
  diagonalOf,
  identityLike,
  omitted,
  resized,
  shorterSide,
  triangleOf,
  wideType,
  workingCopy,
} from './matrices.js';
import { linalg_solve_triangular, timesInverseAdjoint } from './triangular.js';
import * as numerics from './numerics/index.js';

/** LAPACK's QR: `R` on and above the diagonal, the Householder vectors below it, and their factors `tau`. */
export const geqrf: Sig.geqrf = op(
  aten('geqrf(Tensor self) -> (Tensor a, Tensor tau)', {
    forms: ['function', 'method', 'out'],
    forward({ self }) {
      check(self.ndim >= 2, 'torch.geqrf: input must have at least 2 dimensions.');
      return reflectorsOf(self).map((part) => castTo(part, self.dtype)) as [Tensor, Tensor];
    },
    backward: {
      self() {
        throw new NotImplementedError("the derivative for 'geqrf' is not implemented.");
      },
    },
  }),
);

function reflectorsOf(a: Tensor): [packed: Tensor, tau: Tensor] {
  checkKernel('geqrf_cpu', a.dtype, isLapackType);
  const packed = workingCopy(a);
  const tau = blank(batchOf(a), shorterSide(a), 1, packed.dtype);
  numerics.qr(packed, tau);
  return [packed, tau.squeeze(-1)];
}

/** `Q x` or `Qᴴ x` in the dtype of `x`. The reflectors' product is `Q = I - V T Vᴴ`, where `T = (I + τ triu(VᴴV, 1))⁻¹ τ`. */
function reflected(packed: Tensor, tau: Tensor, x: Tensor, adjoint: boolean): Tensor {
  const [k, dtype] = [tau.size(-1), wideType(x.dtype)];
  const below = packed.narrow(-1, 0, k).to(dtype).tril(-1);
  const v = below.add(identityLike(below, below.size(-2), k));
  const factors = tau.to(dtype).unsqueeze(-1);
  const scaled = factors.mul(v.mH);
  const coupling = scaled.matmul(v);
  const wide = x.to(dtype);
  const change = adjoint
    ? scaled.mH.matmul(linalg_solve_triangular(coupling.mH, v.mH.matmul(wide), false, true, true))
    : v.matmul(linalg_solve_triangular(coupling, scaled.matmul(wide), true, true, true));
  return wide.sub(change).to(x.dtype).mT.contiguous().mT;
}

function checkTauRank(input: Tensor, tau: Tensor, caller: string): void {
  check(
    tau.ndim === input.ndim - 1,
    `${caller}: Expected tau to have one dimension less than input, but got tau.ndim equal to ${tau.ndim} and input.ndim is equal to ${input.ndim}`,
  );
}

function checkBatch(input: Tensor, batch: Shape, name: string, caller: string): void {
  check(
    sameShape(batchOf(input), batch),
    () =>
      `${caller}: Expected batch dimensions of ${name} to be equal to input.shape[:-2], but got ${formatShape(batch)}`,
  );
}

/** The first columns of the product of the Householder reflectors that `geqrf` returns. */
export const linalg_householder_product: Sig.linalg_householder_product = op(
  aten('linalg_householder_product(Tensor input, Tensor tau) -> Tensor', {
    forms: ['function', 'out'],
    forward({ input, tau }) {
      const caller = 'torch.linalg.householder_product';
      check(input.ndim >= 2, `${caller}: input must have at least 2 dimensions.`);
      const [m, n] = input.sizes.slice(-2);
      check(m >= n, `${caller}: input.shape[-2] must be greater than or equal to input.shape[-1]`);
      check(n >= tau.size(-1), `${caller}: input.shape[-1] must be greater than or equal to tau.shape[-1]`);
      checkTauRank(input, tau, caller);
      checkBatch(input, tau.sizes.slice(0, -1), 'tau', caller);
      check(
        tau.dtype === input.dtype,
        `${caller}: tau dtype ${tau.dtype.scalarName} does not match input dtype ${input.dtype.scalarName}`,
      );
      checkKernel('orgqr_cpu', input.dtype, isLapackType);
      return reflected(input, tau, identityLike(input, m, n), false);
    },
  }),
);

/** Another name for `linalg.householder_product`. */
export const orgqr: Sig.orgqr = op(
  aten('orgqr(Tensor self, Tensor input2) -> Tensor', {
    forms: ['function', 'method', 'out'],
    forward: ({ self, input2 }) => linalg_householder_product(self, input2),
  }),
);

/** Multiplies `input3`, from the left or the right, by the `Q` of `geqrf`'s output or by its adjoint. */
export const ormqr: Sig.ormqr = op(
  aten('ormqr(Tensor self, Tensor input2, Tensor input3, bool left=True, bool transpose=False) -> Tensor', {
    forms: ['function', 'method', 'out'],
    forward({ self: input, input2: tau, input3: other, left, transpose }) {
      const caller = 'torch.ormqr';
      const side = left ? -2 : -1;
      for (const [name, { ndim }] of Object.entries({ input, other })) {
        check(ndim >= 2, `${caller}: ${name} must have at least 2 dimensions.`);
      }
      check(other.size(side) === input.size(-2), `${caller}: other.shape[${side}] must be equal to input.shape[-2]`);
      check(
        tau.size(-1) === shorterSide(input),
        `${caller}: tau.shape[-1] must be equal to min(other.shape[${side}], input.shape[-1])`,
      );
      checkTauRank(input, tau, caller);
      check(
        other.ndim === input.ndim,
        `${caller}: Expected other to have the same number of dimensions as input, but got other.ndim equal to ${other.ndim} and input.ndim is equal to ${input.ndim}`,
      );
      checkBatch(input, tau.sizes.slice(0, -1), 'tau', caller);
      checkBatch(input, batchOf(other), 'other', caller);
      for (const [name, { dtype }] of Object.entries({ tau, other })) {
        check(
          dtype === input.dtype,
          `${caller}: Expected input and ${name} to have the same dtype, but input has dtype${input.dtype.scalarName} and ${name} has dtype ${dtype.scalarName}`,
        );
      }
      checkKernel('ormqr_cpu', input.dtype, isLapackType);
      return left
        ? reflected(input, tau, other, transpose)
        : reflected(input, tau, other.mH, !transpose).mH.resolve_conj();
    },
  }),
);

function qrGradient(gQ: Tensor, gR: Tensor, q: Tensor, r: Tensor): Tensor {
  const [m, n] = [q.size(-2), r.size(-1)];
  const gap = gR.matmul(r.mH).sub(q.mH.matmul(gQ));
  const halfDiagonal = (x: Tensor): Tensor => x.sub(diagonalOf(x).diag_embed(), 0.5);
  if (m >= n) return timesInverseAdjoint(q.matmul(halfDiagonal(gap.triu().add(gap.triu().mH))).add(gQ), r);
  const skew = halfDiagonal(gap.mH.sub(gap).tril());
  return q.matmul(gR.add(resized(timesInverseAdjoint(skew, r.narrow(-1, 0, m)), -1, n)));
}

/** `A = QR`, with orthonormal columns and an upper triangle. `mode` is `'reduced'`, `'complete'` for a square `Q`, or `'r'`. */
export const linalg_qr: Sig.linalg_qr = op(
  aten("linalg_qr(Tensor A, str mode='reduced') -> (Tensor Q, Tensor R)", {
    forms: ['function', 'out'],
    forward({ A, mode }) {
      checkIsMatrix(A, 'linalg.qr');
      checkFloating(A, 'linalg.qr');
      check(
        ['reduced', 'complete', 'r'].includes(mode),
        `qr received unrecognized mode '${mode}' but expected one of 'reduced' (default), 'r', or 'complete'`,
      );
      const [packed, tau] = reflectorsOf(A);
      const k = mode === 'complete' ? A.size(-2) : shorterSide(A);
      const q = mode === 'r' ? omitted(A.dtype) : reflected(packed, tau, identityLike(A, A.size(-2), k), false);
      return [q, triangleOf(castTo(packed.narrow(-2, 0, k), A.dtype), true)];
    },
    backward: {
      A: saving('result', ([gQ, gR], { result: [q, r], mode }) => {
        check(
          mode !== 'r',
          "The derivative of linalg.qr depends on Q, which is not computed when mode='r'. Please use " +
            "linalg.qr(A, mode='reduced') if you are going to differentiate through linalg.qr.",
        );
        check(
          r.size(-2) <= r.size(-1),
          "The QR decomposition is not differentiable when mode='complete' and nrows > ncols.",
        );
        return qrGradient(gQ, gR, q, r);
      }),
    },
  }),
);
