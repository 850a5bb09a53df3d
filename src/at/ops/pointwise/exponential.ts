import { floatingType, isFloating, isFloatingOrComplex, isReal } from '../../core/index.js';
import { type Sig, saving } from '../../dispatch/index.js';
import { ALL_FORMS, NOT_INPLACE, binary, composed, floatUnary, mixedBinary } from './rule.js';
import { conjugate, inverseSlope, slopeFromResult } from './slopes.js';
import { where } from './where.js';

/** `e ** input`. */
export const exp: Sig.exp = floatUnary('exp', { compute: 'exp', backward: slopeFromResult((y) => y) });

/** `2 ** input`. */
export const exp2: Sig.exp2 = floatUnary('exp2', {
  compute: 'exp2',
  backward: slopeFromResult((y) => y.mul(Math.LN2)),
});

/** `e ** input - 1`, accurate near zero. */
export const expm1: Sig.expm1 = floatUnary('expm1', { compute: 'expm1', backward: slopeFromResult((y) => y.add(1)) });

/** The natural logarithm. */
export const log: Sig.log = floatUnary('log', { compute: 'log', backward: inverseSlope((x) => x) });

/** The logarithm to base 2. */
export const log2: Sig.log2 = floatUnary('log2', { compute: 'log2', backward: inverseSlope((x) => x.mul(Math.LN2)) });

/** The logarithm to base 10. */
export const log10: Sig.log10 = floatUnary('log10', {
  compute: 'log10',
  backward: inverseSlope((x) => x.mul(Math.LN10)),
});

/** `log(1 + input)`, accurate near zero. */
export const log1p: Sig.log1p = floatUnary('log1p', { compute: 'log1p', backward: inverseSlope((x) => x.add(1)) });

/** `log(exp(input) + exp(other))`, without overflow. */
export const logaddexp: Sig.logaddexp = binary('logaddexp', {
  forms: NOT_INPLACE,
  kernel: ['logaddexp_cpu', isFloatingOrComplex],
  compute: 'logaddexp',
  backward: {
    self: saving(['self', 'other'], (g, { self, other }) => g.div(conjugate(other.sub(self).exp().add(1)))),
    other: saving(['self', 'other'], (g, { self, other }) => g.div(conjugate(self.sub(other).exp().add(1)))),
  },
});

/** `log2(2 ** input + 2 ** other)`, without overflow. */
export const logaddexp2: Sig.logaddexp2 = binary('logaddexp2', {
  forms: NOT_INPLACE,
  kernel: ['logaddexp2_cpu', isFloating],
  compute: composed(([a, b]) =>
    where(a.eq(b), a.add(1), a.maximum(b).add(a.sub(b).abs_().neg_().exp2_().log1p_(), Math.LOG2E)),
  ),
  backward: {
    self: saving(['self', 'other'], (g, { self, other }) => g.div(other.sub(self).exp2().add(1))),
    other: saving(['self', 'other'], (g, { self, other }) => g.div(self.sub(other).exp2().add(1))),
  },
});

/** `input * log(other)`, and 0 where `input` is 0. */
export const xlogy: Sig.xlogy = mixedBinary(
  'xlogy.Tensor',
  {
    forms: ALL_FORMS,
    also: ['Scalar_Other'],
    promote: floatingType,
    kernel: ['xlogy_cpu', isReal],
    compute: composed(([x, y]) => where(x.eq(0).logical_and(y.eq(y)), 0, x.mul(y.log()))),
    backward: {
      self: saving(['self', 'other'], (g, { self, other }) =>
        where(self.eq(0).logical_and(other.le(0)), 0, g.xlogy(other)),
      ),
      other: saving(['self', 'other'], (g, { self, other }) => g.mul(self).div(other)),
    },
  },
  'Scalar_Self',
);
