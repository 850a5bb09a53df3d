import { erfcx } from '../../core/erf.js';
import { type Term, float64, floatingType, isFloating, isReal } from '../../core/index.js';
import { type Sig, op, saving } from '../../dispatch/index.js';
import { sigmoid } from '../activations/sigmoids.js';
import { rsub } from '../pointwise/arithmetic.js';
import { fused } from '../pointwise/fusion.js';
import {
  ALL_FORMS,
  FUNCTION_ONLY,
  USUAL_FORMS,
  broadcasting,
  composed,
  floatUnary,
  mapped,
  mixedBinary,
  pointwise,
  unary,
} from '../pointwise/rule.js';
import { slope, slopeFromResult } from '../pointwise/slopes.js';
import { where } from '../pointwise/where.js';
import { inSpecial, isFullFloat, onHost } from './family.js';
import * as numerics from './numerics/normal.js';

const ERF_SLOPE = 2 / Math.sqrt(Math.PI);
const ROOT_TWO_PI = Math.sqrt(2 * Math.PI);

/** The error function. */
export const erf: Sig.erf = floatUnary('erf', {
  kernel: ['erf_vml_cpu', isReal],
  compute: 'erf',
  backward: slope((x) => x.square().neg().exp().mul(ERF_SLOPE)),
});

/** `1 - erf(input)`, accurate where that is small. */
export const erfc: Sig.erfc = floatUnary('erfc', {
  kernel: ['erfc_vml_cpu', isReal],
  compute: 'erfc',
  backward: slope((x) => x.square().neg().exp().mul(-ERF_SLOPE)),
});

/** Fits to `erfinv(y) / y` in `w = -log(1 - y²)`, good to float32's precision: in `w - 2.5` below 5, and else in `√w - 3`. */
const INVERSE_NEAR = [
  1.50140936, 0.246640278, -4.17738847e-3, -1.25272523e-3, 2.18345887e-4, -4.97306967e-6, -3.46309307e-6, 4.68266974e-7,
  2.32648001e-8, -8.94141409e-9,
];
const INVERSE_FAR = [
  2.83297679, 1.00167507, 9.44579441e-3, -7.63923036e-3, 5.68233949e-3, -3.58754675e-3, 1.49792329e-3, -7.63678064e-5,
  -3.20370036e-4, 1.29389871e-4,
];

const polynomial = (x: Term, [first, ...rest]: number[]): Term =>
  (rest.length === 1 ? x.mul(rest[0]) : polynomial(x, rest).mul(x)).add(first);

const singleErfinv = fused((y) => {
  const w = y.neg().add(1).mul(y.add(1)).log().neg();
  return polynomial(w.sub(2.5), INVERSE_NEAR)
    .where(w.lt(5), polynomial(w.sqrt().sub(3), INVERSE_FAR))
    .mul(y);
});

/** The inverse of `erf`. */
export const erfinv: Sig.erfinv = unary('erfinv', {
  ...onHost('erfinv_vml_cpu', numerics.erfinv),
  forms: USUAL_FORMS,
  compute: (out, operands, args) =>
    out.dtype === float64 ? mapped(numerics.erfinv)(out, operands, args) : singleErfinv(...operands),
  backward: slopeFromResult((y) => y.square().exp().div(ERF_SLOPE)),
});

/** `exp(input ** 2) * erfc(input)`, without overflow. */
export const special_erfcx: Sig.special_erfcx = unary('special_erfcx', {
  ...onHost('erfcx_cpu', erfcx, isFullFloat),
  backward: {
    self: saving(['self', 'result'], (g, { self, result }) => g.mul(self.mul(2).mul(result).sub(ERF_SLOPE))),
  },
});

/** The standard normal distribution's cumulative probability. */
export const special_ndtr: Sig.special_ndtr = op(
  broadcasting('special_ndtr(Tensor self) -> Tensor', {
    forms: FUNCTION_ONLY,
    forward: ({ self }) => self.mul(Math.SQRT1_2).erf().add(1).mul(0.5),
  }),
);

/** The logarithm of `ndtr`, accurate far below zero. */
export const special_log_ndtr: Sig.special_log_ndtr = unary('special_log_ndtr', {
  ...onHost('log_ndtr_cpu', numerics.logNdtr, isFullFloat),
  backward: {
    self: saving(['self', 'result'], (g, { self, result }) =>
      g.div(ROOT_TWO_PI).mul(result.add(self.square(), 0.5).neg().exp()),
    ),
  },
});

/** The inverse of `ndtr`. */
export const special_ndtri: Sig.special_ndtri = unary('special_ndtri', {
  ...onHost('ndtri_cpu', numerics.ndtri, isFullFloat),
  backward: slopeFromResult((y) => y.square().div(2).exp().mul(ROOT_TWO_PI)),
});

/** The inverse of `sigmoid`. With `eps`, the input is first kept that far from 0 and 1. */
export const logit: Sig.logit = op(
  pointwise('logit(Tensor self, float? eps=None) -> Tensor', {
    forms: ALL_FORMS,
    promote: floatingType,
    kernel: ['logit_cpu', isFloating],
    compute: composed(([x], { eps }) => {
      const p = eps === null || eps < 0 ? x : where(x.lt(eps), eps, x.clamp_max(1 - eps));
      return p.div(rsub(p, 1)).log_();
    }),
    backward: { self: saving('self', (g, { self, eps }) => logit_backward(g, self, eps)) },
  }),
);

/** The gradient of `logit`. */
export const logit_backward: Sig.logit_backward = op(
  broadcasting('logit_backward(Tensor grad_output, Tensor self, float? eps=None) -> Tensor', {
    forms: [],
    forward({ grad_output, self, eps }) {
      const [margin, outside] = eps === null || eps < 0 ? [0, NaN] : [eps, 0];
      return where(
        self.ge(margin).logical_and_(self.le(1 - margin)),
        grad_output.div(self.mul(rsub(self, 1))),
        outside,
      );
    },
  }),
);

/** The entropy `-input * log(input)`: 0 at zero, and negative infinity below. */
export const special_entr: Sig.special_entr = floatUnary('special_entr', {
  forms: FUNCTION_ONLY,
  kernel: ['entr_cpu', isReal],
  compute: composed(([x]) => where(x.lt(0), -Infinity, x.neg().xlogy(x))),
  backward: slope((x) => x.log().add(1).neg()),
});

/** `input * log1p(other)`, and 0 where `input` is 0. */
export const special_xlog1py: Sig.special_xlog1py = mixedBinary(
  'special_xlog1py',
  {
    forms: FUNCTION_ONLY,
    also: ['other_scalar'],
    promote: floatingType,
    kernel: ['xlog1py_cpu', isReal],
    compute: composed(([x, y]) => where(x.eq(0).logical_and(y.eq(y)), 0, x.mul(y.log1p()))),
    backward: {
      self: saving(['self', 'other'], (g, { self, other }) =>
        where(self.eq(0).logical_and(other.le(-1)), 0, special_xlog1py(g, other)),
      ),
      other: saving(['self', 'other'], (g, { self, other }) => g.mul(self).div(other.add(1))),
    },
  },
  'self_scalar',
);

/** Another name for `erf`. */
export const special_erf: Sig.special_erf = inSpecial('erf', erf);

/** Another name for `erfc`. */
export const special_erfc: Sig.special_erfc = inSpecial('erfc', erfc);

/** Another name for `erfinv`. */
export const special_erfinv: Sig.special_erfinv = inSpecial('erfinv', erfinv);

/** Another name for `logit`. */
export const special_logit: Sig.special_logit = inSpecial('logit', logit);

/** Another name for `sigmoid`. */
export const special_expit: Sig.special_expit = inSpecial('expit', sigmoid);
