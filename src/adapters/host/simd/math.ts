/** Transcendental functions of four lanes. The polynomials are minimax fits, good to about two units in the last place. */
import { type Vec, intVec, vec } from './wasm/values.js';

/** `Math.LN2` in two parts. The first has so few bits that its product with an exponent is exact. */
const LN2_HIGH = 0.693359375;
const LN2_LOW = Math.LN2 - LN2_HIGH;
/** Adding this rounds to an integer, and leaves that integer plus float32's exponent bias in the low bits. */
const ROUNDER = 1.5 * 2 ** 23 + 127;

/** `c[0] + c[1] x + c[2] x² …`, in pairs, since a single chain of steps leaves the processor waiting. */
function polynomial(x: Vec, coefficients: readonly (number | Vec)[]): Vec {
  if (coefficients.length === 1) return vec(coefficients[0]);
  const pairs: (number | Vec)[] = [];
  for (let i = 0; i < coefficients.length; i += 2) {
    pairs.push(i + 1 < coefficients.length ? x.mul(coefficients[i + 1]).add(coefficients[i]) : coefficients[i]);
  }
  return polynomial(x.mul(x), pairs);
}

const withSignOf = (x: Vec, magnitude: Vec): Vec => magnitude.or(x.and(-0));

/** `exp(x)` as `fraction * 2^n`. The low bits of `biased` hold `n + 127`. */
function splitExp(x: Vec): [fraction: Vec, biased: Vec] {
  const biased = x.mul(Math.LOG2E).add(ROUNDER);
  const n = biased.sub(ROUNDER);
  const rest = x.sub(n.mul(LN2_HIGH)).sub(n.mul(LN2_LOW));
  return [polynomial(rest, [1, 1, 0.49999231, 0.16667116, 0.0418903, 0.00831252]), biased];
}

/** `exp(x)` for `x <= 0`. What would be subnormal may become 0. */
export function decay(x: Vec): Vec {
  const [fraction, biased] = splitExp(x.atLeast(-88));
  return fraction.mul(biased.shiftLeft(23));
}

export function exp(x: Vec): Vec {
  const [fraction, biased] = splitExp(x.atLeast(-104).atMost(89));
  // Two factors reach the subnormals and infinity, which one exponent field cannot.
  const n = biased.intSub(vec(ROUNDER));
  const half = n.shiftRight(1);
  const power = (exponent: Vec): Vec => exponent.intAdd(intVec(127)).shiftLeft(23);
  return fraction.mul(power(half)).mul(power(n.intSub(half)));
}

export function log(x: Vec): Vec {
  const isSubnormal = x.lt(2 ** -126);
  const normal = isSubnormal.select(x.mul(2 ** 24), x);
  // x = m * 2^n with m between √½ and √2, and log m = 2 atanh((m - 1) / (m + 1)).
  const shift = normal.intSub(vec(Math.SQRT1_2)).shiftRight(23);
  const m = normal.intSub(shift.shiftLeft(23));
  const n = shift.intToFloat().sub(isSubnormal.and(24));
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

/** `numerator * sigmoid(x)`. */
export const gated = (numerator: Vec, x: Vec): Vec => numerator.div(exp(x.neg()).add(1));
export const sigmoid = (x: Vec): Vec => gated(vec(1), x);

/** The chance that a standard normal value exceeds `t >= 0`. Beyond 6 it is too small to add to 1, and counts as 0. */
function normalTail(t: Vec): Vec {
  const coefficients = [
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
  const [fraction, biased] = splitExp(polynomial(t.atMost(6), coefficients));
  return fraction.mul(biased.shiftLeft(23)).unless(t.gt(6));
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
