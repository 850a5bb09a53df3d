import {
  NotImplementedError,
  type Tensor,
  bool,
  check,
  checkKernel,
  floatingType,
  isFloating,
  prims,
} from '../../core/index.js';
import { type Sig, op, saving } from '../../dispatch/index.js';
import { arange } from '../creation/ranges.js';
import {
  type Binary,
  USUAL_FORMS,
  binary,
  broadcasting,
  mapped,
  mixedBinary,
  pointwise,
  unary,
} from '../pointwise/rule.js';
import { promoted, slope } from '../pointwise/slopes.js';
import { inSpecial, isFullFloat, onHost } from './family.js';
import * as numerics from './numerics/gamma.js';

const missing = (name: string) => (): never => {
  throw new NotImplementedError(`the derivative for '${name}' is not implemented.`);
};

/** The logarithm of the gamma function's absolute value. */
export const lgamma: Sig.lgamma = unary('lgamma', {
  ...onHost('lgamma_vml_cpu', numerics.lgamma),
  forms: USUAL_FORMS,
  backward: slope((x) => x.digamma()),
});

/** The derivative of `lgamma`. */
export const digamma: Sig.digamma = unary('digamma', {
  ...onHost('digamma', numerics.digamma),
  forms: USUAL_FORMS,
  backward: slope((x) => x.polygamma(1)),
});

/** The `n`th derivative of `digamma`. */
export const polygamma: Sig.polygamma = op(
  pointwise('polygamma(int n, Tensor self) -> Tensor', {
    check: ({ n }) => check(n >= 0, 'polygamma(n, x) does not support negative n.'),
    promote: floatingType,
    compute(out, [x], { n }) {
      checkKernel(['digamma', 'trigamma'][n] ?? 'polygamma', x.dtype, isFloating);
      prims.map(out, (value) => numerics.polygamma(n, value), [x]);
      return out;
    },
    backward: { self: saving('self', (g, { self, n }) => g.mul(self.polygamma(n + 1))) },
  }),
);

/** The logarithm of the multivariate gamma function in `p` dimensions. */
export const mvlgamma: Sig.mvlgamma = op(
  broadcasting('mvlgamma(Tensor self, int p) -> Tensor', {
    forward({ self, p }, target) {
      check(self.dtype !== bool, 'The input tensor may not be a boolean tensor.');
      check(p >= 1, 'p has to be greater than or equal to 1');
      const shifts = arange((1 - p) / 2, 0.5, 0.5, { dtype: floatingType(self.dtype) });
      check(
        !target || target.dtype === shifts.dtype,
        () =>
          `mvlgamma: result type ${self.dtype.scalarName} can't be cast to the desired output type ${shifts.dtype.scalarName}`,
      );
      return self
        .unsqueeze(-1)
        .add(shifts)
        .lgamma()
        .sum(-1)
        .add((p * (p - 1) * Math.log(Math.PI)) / 4);
    },
  }),
);

const gammaDensity = ({ self, other }: Binary): Tensor =>
  self.sub(1).mul(other.log()).sub(other).sub(self.lgamma()).exp();

function incompleteGamma<Signatures>(name: string, isUpper: boolean): Signatures {
  return binary(name, {
    kernel: [`${name}_cpu`, isFloating],
    compute: mapped((a, x) => numerics.incompleteGamma(a, x, isUpper)),
    backward: {
      self: missing(`${name}: input`),
      other: saving(['self', 'other'], (g, args) => (isUpper ? g.neg() : g).mul(gammaDensity(args))),
    },
  });
}

/** The regularised lower incomplete gamma function of shape `input`, at `other`. */
export const igamma: Sig.igamma = incompleteGamma('igamma', false);

/** `1 - igamma`, accurate where that is small. */
export const igammac: Sig.igammac = incompleteGamma('igammac', true);

/** Hurwitz's zeta function: the sum of `(k + other) ** -input` over all whole `k` from 0. */
export const special_zeta: Sig.special_zeta = mixedBinary(
  'special_zeta',
  {
    ...onHost<Binary>('zeta_cpu', numerics.zeta, isFullFloat),
    also: ['other_scalar'],
    backward: {
      self: missing('zeta'),
      other: saving(['self', 'other'], (g, { self, other }) => {
        const s = promoted(self, g.dtype);
        return g.mul(s.neg()).mul(special_zeta(s.add(1), other));
      }),
    },
  },
  'self_scalar',
);

/** Another name for `lgamma`. */
export const special_gammaln: Sig.special_gammaln = inSpecial('gammaln', lgamma);

/** Another name for `digamma`. */
export const special_digamma: Sig.special_digamma = inSpecial('digamma', digamma);

/** Another name for `digamma`. */
export const special_psi: Sig.special_psi = inSpecial('psi', digamma);

/** Another name for `polygamma`. */
export const special_polygamma: Sig.special_polygamma = inSpecial('polygamma', polygamma);

/** Another name for `mvlgamma`. */
export const special_multigammaln: Sig.special_multigammaln = inSpecial('multigammaln', mvlgamma);

/** Another name for `igamma`. */
export const special_gammainc: Sig.special_gammainc = inSpecial('gammainc', igamma);

/** Another name for `igammac`. */
export const special_gammaincc: Sig.special_gammaincc = inSpecial('gammaincc', igammac);
