// The pseudoinverse, rank and least squares, which all cut off small singular values.
import {
  type Tensor,
  castTo,
  check,
  checkKernel,
  float64,
  formatShape,
  infer_size,
  int64,
  newTensor,
  scalarTensor,
} from '../../core/index.js';
import { type Definition, type Sig, aten, atenOf, op, saving } from '../../dispatch/index.js';
import { checkInfo, checkIsMatrix, isLapackType } from './checks.js';
import { linalg_eigh, linalg_eigvalsh } from './eigen.js';
import { batchOf, epsilonOf, isVectorSide, omitted, realPart, wideType } from './matrices.js';
import { linalg_qr } from './qr.js';
import { recompose } from './spectra.js';
import { linalg_svd, linalg_svdvals } from './svd.js';
import { firstZeroOnDiagonal, linalg_solve_triangular } from './triangular.js';

type Tolerance = Tensor | number | null;

interface Cutoff {
  self: Tensor;
  atol: Tolerance;
  rtol: Tolerance;
  hermitian: boolean;
}

/** Which sizes of singular values or eigenvalues count. By default rounding error does not, unless `atol` is given. */
function isSignificant(sizes: Tensor, { self, atol, rtol }: Cutoff, caller: string): Tensor {
  const asColumn = (tolerance: Tensor | number, name: string): Tensor => {
    if (typeof tolerance === 'number') return scalarTensor(tolerance, float64).unsqueeze(-1);
    check(
      !tolerance.dtype.is_complex,
      `${caller}: ${name} tensor of complex type is not supported. Got ${tolerance.dtype.scalarName}`,
    );
    return tolerance.unsqueeze(-1);
  };
  const absolute = asColumn(atol ?? 0, 'atol');
  const relative =
    rtol === null ? absolute.gt(0).logical_not().double().mul(roundingError(self)) : asColumn(rtol, 'rtol');
  const largest = sizes.size(-1) > 0 ? sizes.amax(-1, true) : sizes;
  return sizes.gt(absolute.maximum(relative.mul(largest)));
}

const roundingError = (a: Tensor): number => epsilonOf(a.dtype) * Math.max(a.size(-1), a.size(-2));

function pseudoinverseGradient(g: Tensor, a: Tensor, p: Tensor): Tensor {
  // Transposed, every intermediate of a wide matrix is as small as a tall one's.
  if (a.size(-2) < a.size(-1)) return pseudoinverseGradient(g.mT, a.mT, p.mT).mT;
  const outOfRange = g.mH.matmul(p.matmul(p.mH));
  const outOfRows = p.mH.matmul(p.matmul(g.mH));
  const lost = a.matmul(p.matmul(outOfRange)).add(outOfRows.matmul(p.matmul(a)));
  return outOfRange
    .add(outOfRows)
    .sub(lost)
    .sub(p.mH.matmul(g.matmul(p.mH)));
}

const pseudoinverse: Definition<Cutoff, Tensor> = {
  forms: ['function', 'out'],
  forward(args) {
    const { dtype, sizes } = args.self;
    check(
      isLapackType(dtype) && sizes.length >= 2,
      () =>
        `linalg.pinv(${dtype.scalarName}{${formatShape(sizes)}}): expected a tensor with 2 or more dimensions of float, double, cfloat or cdouble types`,
    );
    const a = castTo(args.self, wideType(dtype));
    const [values, vectors] = args.hermitian && a.numel() > 0 ? linalg_eigh(a) : [];
    const [u, s, vh] = values && vectors ? [vectors, values, vectors.mH] : linalg_svd(a, false);
    const inverted = s.reciprocal().where(isSignificant(s.abs(), args, 'torch.linalg.pinv'), 0);
    return castTo(recompose(vh.mH, inverted, u.mH), dtype);
  },
  backward: {
    self: saving(['self', 'result'], (g, { self, result }) => pseudoinverseGradient(g, self, result)),
    atol: null,
    rtol: null,
  },
};

/** With numbers for tolerances, the default is worked out before anything is checked. */
const pseudoinverseOfNumbers: Definition<Cutoff, Tensor> = {
  ...pseudoinverse,
  forward(args) {
    if (args.rtol === null) roundingError(args.self);
    return pseudoinverse.forward(args, undefined);
  },
};

const TENSOR_TOLERANCES = '*, Tensor? atol=None, Tensor? rtol=None, bool hermitian=False) -> Tensor';
const NUMBER_TOLERANCES = TENSOR_TOLERANCES.replaceAll('Tensor?', 'float?');

const byRcond: Definition<{ self: Tensor; rcond: Tensor | number; hermitian?: boolean }, Tensor> = {
  forms: ['function', 'out'],
  forward: ({ self, rcond, hermitian }) =>
    linalg_pinv(self, { rtol: typeof rcond === 'number' ? scalarTensor(rcond, float64) : rcond, hermitian }),
};

/** The Moore-Penrose pseudoinverse. Singular values up to `max(atol, rtol * largest)` count as zero. */
export const linalg_pinv: Sig.linalg_pinv = op(
  atenOf(`linalg_pinv.atol_rtol_tensor(Tensor self, ${TENSOR_TOLERANCES}`, pseudoinverse),
  atenOf(`linalg_pinv.atol_rtol_float(Tensor self, ${NUMBER_TOLERANCES}`, pseudoinverseOfNumbers),
  atenOf('linalg_pinv.rcond_tensor(Tensor self, Tensor rcond, bool hermitian=False) -> Tensor', byRcond),
  atenOf('linalg_pinv(Tensor self, float rcond, bool hermitian=False) -> Tensor', byRcond),
);

/** `linalg.pinv` with `rcond` as its `rtol`. */
export const pinverse: Sig.pinverse = op(
  atenOf('pinverse(Tensor self, float rcond=1e-15) -> Tensor', { ...byRcond, forms: ['function', 'method'] }),
);

function rankOf(args: Cutoff): Tensor {
  const { self, rtol, hermitian } = args;
  checkIsMatrix(self, 'torch.linalg.matrix_rank', 'input');
  if (rtol === null) epsilonOf(self.dtype);
  if (self.numel() === 0) return newTensor(batchOf(self), int64);
  const sizes = hermitian ? linalg_eigvalsh(self).abs() : linalg_svdvals(self);
  return isSignificant(sizes, args, 'torch.linalg.matrix_rank').sum(-1);
}

const ranking = { forms: ['function', 'out'], castsToOut: true, backward: null } as const;

/** How many singular values are above `max(atol, rtol * largest)`. */
export const linalg_matrix_rank: Sig.linalg_matrix_rank = op(
  atenOf<Omit<Cutoff, 'self'> & { input: Tensor }>(
    `linalg_matrix_rank.atol_rtol_tensor(Tensor input, ${TENSOR_TOLERANCES}`,
    {
      ...ranking,
      forward: (args) => rankOf({ ...args, self: args.input }),
    },
  ),
  atenOf(`linalg_matrix_rank.atol_rtol_float(Tensor self, ${NUMBER_TOLERANCES}`, { ...ranking, forward: rankOf }),
  aten('linalg_matrix_rank.tol_tensor(Tensor input, Tensor tol, bool hermitian=False) -> Tensor', {
    ...ranking,
    forward: ({ input, tol, hermitian }) => rankOf({ self: input, atol: tol, rtol: 0, hermitian }),
  }),
  aten('linalg_matrix_rank(Tensor self, float tol, bool hermitian=False) -> Tensor', {
    ...ranking,
    forward: ({ self, tol, hermitian }) => rankOf({ self, atol: tol, rtol: 0, hermitian }),
  }),
);

const LSTSQ = 'torch.linalg.lstsq';

/** The least-squares solution for a matrix of full rank. */
function solveByQR(a: Tensor, b: Tensor): Tensor {
  const isWide = a.size(-2) < a.size(-1);
  const [q, r] = linalg_qr(isWide ? a.mH : a);
  const reason = (code: number): string =>
    `The least squares solution could not be computed because the input matrix does not have full rank (error code: ${code}).`;
  checkInfo(firstZeroOnDiagonal(r), LSTSQ, reason);
  return isWide ? q.matmul(linalg_solve_triangular(r.mH, b, false)) : linalg_solve_triangular(r, q.mH.matmul(b), true);
}

/**
 * The smallest `X` that minimises `‖AX - B‖`. The `driver` decides which other results are filled in: `'gelsy'` the
 * rank, `'gelsd'` and `'gelss'` all, and `'gels'`, which needs full rank, the residuals.
 */
export const linalg_lstsq: Sig.linalg_lstsq = op(
  aten(
    'linalg_lstsq(Tensor self, Tensor b, float? rcond=None, *, str? driver=None) -> (Tensor solution, Tensor residuals, Tensor rank, Tensor singular_values)',
    {
      forms: ['function', 'out'],
      forward({ self, b, rcond, driver }) {
        const { dtype, ndim } = self;
        check(ndim >= 2, `${LSTSQ}: input must have at least 2 dimensions.`);
        check(b.ndim >= 1, `${LSTSQ}: other must have at least 1 dimension.`);
        check(
          dtype === b.dtype,
          `${LSTSQ}: Expected input and other to have the same dtype, but got input's dtype ${dtype.scalarName} and other's dtype ${b.dtype.scalarName}`,
        );
        check(
          ndim === b.ndim || ndim === b.ndim + 1,
          `${LSTSQ}: input.dim() must be greater or equal to other.dim() and (input.dim() - other.dim()) <= 1`,
        );
        const isVector = isVectorSide(self, b);
        const [m, n] = self.sizes.slice(-2);
        check(
          m === b.size(isVector ? -1 : -2),
          `${LSTSQ}: input.size(-2) should match other.size(${isVector ? -1 : -2})`,
        );
        const method = driver?.toLowerCase() ?? 'gelsy';
        check(
          /^gels[yds]?$/.test(method),
          `${LSTSQ}: parameter \`driver\` should be one of (gels, gelsy, gelsd, gelss)`,
        );
        const given = rcond ?? roundingError(self);
        const [a, sides] = [self, isVector ? b.unsqueeze(-1) : b].map((matrices) => matrices.to(wideType(dtype)));
        // PyTorch lines the shapes up from the left here, which matters only where `b` has one dimension less.
        infer_size(batchOf(a), sides.sizes.slice(0, ndim - 2));
        checkKernel('linalg_lstsq_cpu', dtype, isLapackType);

        const rtol = given < 0 ? epsilonOf(dtype) / 2 : given;
        const x = method === 'gels' ? solveByQR(a, sides) : linalg_pinv(a, { rtol }).matmul(sides);
        const values = method === 'gels' ? null : linalg_svdvals(a.detach());
        const rank = values && isSignificant(values, { self, atol: null, rtol, hermitian: false }, LSTSQ).sum(-1);
        const hasResiduals = m > n && method !== 'gelsy' && (rank?.eq(n).all().item() ?? true);
        const real = dtype.to_real();
        return [
          (isVector ? x.squeeze(-1) : x).to(dtype),
          (hasResiduals ? a.matmul(x).sub(sides).abs().square().sum(-2) : realPart(x).flatten().narrow(0, 0, 0)).to(
            real,
          ),
          rank ?? omitted(int64),
          values && method !== 'gelsy' ? values.to(real) : omitted(real),
        ];
      },
    },
  ),
);
