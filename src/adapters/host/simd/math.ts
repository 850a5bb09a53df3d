/** Transcendental functions of four lanes. The polynomials are minimax fits, good to about two units in the last place. */
import { F32 } from './wasm/lanes.js';
import { type Vec, vec } from './wasm/values.js';

/** `Math.LN2` in two parts. The first has so few bits that its product with an exponent is exact. */
const LN2_HIGH = 0.693359375;
const LN2_LOW = Math.LN2 - LN2_HIGH;
/** Adding this rounds to an integer, and leaves that integer plus float32's exponent bias in the low bits. */
const ROUNDER = 1.5 * 2 ** 23 + 127;

/** `c[0] + c[1] x + c[2] x² …` */
function polynomial(x: Vec, [first, ...rest]: readonly number[]): Vec {
  return rest.length === 0 ? vec(first) : polynomial(x, rest).mul(x).add(first);
}

const withSignOf = (x: Vec, magnitude: Vec): Vec => magnitude.or(x.and(-0));

/** For `|x| <= ln(2) / 2`. */
const EXP_SERIES = [1, 1, 0.49999231, 0.16667116, 0.0418903, 0.00831252];

/** `2^x` for `x` from -127, which gives 0, to 128, which gives infinity. */
function exp2(x: Vec): Vec {
  const biased = x.add(ROUNDER);
  const series = EXP_SERIES.map((coefficient, power) => coefficient * Math.LN2 ** power);
  return polynomial(x.sub(biased.sub(ROUNDER)), series).mul(biased.bits().shiftLeft(23));
}

/** `exp(x)` for `x <= 0`, with the error of one more rounding of `x`. What would be subnormal may become 0. */
export const decay = (x: Vec): Vec => exp2(x.mul(Math.LOG2E).atLeast(-127));

export function exp(unbounded: Vec): Vec {
  const x = unbounded.atLeast(-104).atMost(89);
  const biased = x.mul(Math.LOG2E).add(ROUNDER);
  const whole = biased.sub(ROUNDER);
  const fraction = polynomial(x.sub(whole.mul(LN2_HIGH)).sub(whole.mul(LN2_LOW)), EXP_SERIES);
  // Two factors reach the subnormals and infinity, which one exponent field cannot.
  const n = biased.bits().sub(vec(ROUNDER));
  const half = n.shiftRight(1);
  const power = (exponent: Vec): Vec => exponent.add(127).shiftLeft(23);
  return fraction.mul(power(half)).mul(power(n.sub(half)));
}

export function log(x: Vec): Vec {
  const isSubnormal = x.lt(2 ** -126);
  const normal = isSubnormal.select(x.mul(2 ** 24), x);
  // x = m * 2^n with m between √½ and √2, and log m = 2 atanh((m - 1) / (m + 1)).
  const shift = normal.bits().sub(vec(Math.SQRT1_2)).shiftRight(23);
  const m = normal.bits().sub(shift.shiftLeft(23)).as(F32);
  const n = shift.to(F32).sub(isSubnormal.and(24));
  const s = m.sub(1).div(m.add(1));
  const square = s.mul(s);
  const logM = s.add(s).add(s.mul(square).mul(polynomial(square, [2 / 3, 2 / 5, 2 / 7, 2 / 9])));
  const result = logM.add(n.mul(LN2_LOW)).add(n.mul(LN2_HIGH));
  // The square root gives the NaN and the infinity that the logarithm has.
  const special = x.eq(0).select(-Infinity, x.sqrt());
  return x.gt(0).and(x.lt(Infinity)).select(result, special);
}

export function tanh(x: Vec): Vec {
  const size = x.abs();
  const square = x.mul(x);
  const series = polynomial(square, [-0.3333332, 0.13332601, -0.05385385, 0.02107773, -0.00628243]);
  const e = decay(size.mul(-2));
  return withSignOf(x, size.lt(0.55).select(size.add(size.mul(square).mul(series)), vec(1).sub(e).div(e.add(1))));
}

/** `1 + exp(-x)`, the reciprocal of the sigmoid. */
export const inverseGate = (x: Vec): Vec => exp(x.neg()).add(1);
/** The same, with the error of one more rounding of `x`. */
export const quickInverseGate = (x: Vec): Vec => exp2(x.mul(-Math.LOG2E).atLeast(-127).atMost(128)).add(1);

/** The chance that a standard normal value exceeds `t >= 0`. Beyond 6 it is too small to add to 1, and counts as 0. */
function normalTail(t: Vec): Vec {
  const logarithm = [
    -Math.LN2,
    -0.797885716,
    -0.318294913,
    -0.0364002809,
    4.91150934e-3,
    -9.95307855e-5,
    -1.34263013e-4,
    3.19923747e-5,
    -3.34302877e-6,
    1.38606183e-7,
  ];
  const inBase2 = logarithm.map((coefficient) => coefficient * Math.LOG2E);
  return exp2(polynomial(t.atMost(6), inBase2)).unless(t.gt(6));
}

export function normalCdf(x: Vec): Vec {
  const tail = normalTail(x.abs());
  return x.lt(0).select(tail, vec(1).sub(tail));
}

export function erf(x: Vec): Vec {
  const size = x.abs();
  const series = polynomial(x.mul(x), [1.1283791, -0.37612525, 0.11282141, -0.0267789, 5.011953e-3, -6.090308e-4]);
  return withSignOf(x, size.lt(0.9).select(size.mul(series), vec(1).sub(normalTail(size.mul(Math.SQRT2)).mul(2))));
}
