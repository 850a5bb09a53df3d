/**
 * Exponentials, logarithms and what is made of them, on float32 or float64 lanes, good to a few units in the last
 * place. Listed coefficients are minimax fits for float32. The other polynomials are Taylor series.
 */
import { smallToFloat64 } from './convert.js';
import { unrolled } from './wasm/control.js';
import { F32, F64 } from './wasm/lanes.js';
import type { Vec } from './wasm/values.js';

/** `ln 2` in two parts. The first has so few bits that its product with an exponent is exact. */
const LN2_HIGH = 0.693359375;
const LN2_LOW = -2.1219444005469057e-4;

/** One value for float32 lanes, and another for float64. */
export const byPrecision = <T>(x: Vec, single: T, double: T): T => (x.lanes === F32 ? single : double);
const fractionBits = (x: Vec): number => byPrecision(x, 23, 52);
const exponentBias = (x: Vec): number => byPrecision(x, 127, 1023);

/** `c[0] + c[1] x + c[2] x² …` */
export function polynomial(x: Vec, [first, ...rest]: readonly number[]): Vec {
  return rest.length === 0 ? x.like(first) : polynomial(x, rest).mulAdd(x, first);
}

export const factorial = (n: number): number => (n < 2 ? 1 : n * factorial(n - 1));
export const withSignOf = (x: Vec, magnitude: Vec): Vec => magnitude.or(x.and(-0));
export const oneMinus = (x: Vec): Vec => x.like(1).sub(x);
export const reciprocal = (x: Vec): Vec => x.like(1).div(x);

/** Computes a function of float32 lanes in float64. */
export function inDoubles(formula: (...operands: Vec[]) => Vec, ...operands: Vec[]): Vec {
  if (operands[0].lanes === F64) return formula(...operands);
  const halves = [operands, operands.map((x) => x.shuffle([1, 1]))];
  const [low, high] = halves.map((half) => formula(...half.map((x) => x.to(F64))).to(F32));
  return low.shuffle([0, 2], high);
}

/** For `|x| <= ln(2) / 2`. */
const expSeries = (x: Vec): number[] =>
  byPrecision(
    x,
    [1, 1, 0.49999231, 0.16667116, 0.0418903, 0.00831252],
    unrolled(14, (n) => 1 / factorial(n)),
  );

/** Adding this rounds to an integer, and leaves that integer plus the exponent's bias in the low bits. */
const rounderFor = (x: Vec): number => 1.5 * 2 ** fractionBits(x) + exponentBias(x);

/** `2^x`, by at most so many terms. A float32 may be from -127, which gives 0, to 128, which gives infinity. */
function quickExp2(x: Vec, terms = Infinity): Vec {
  const biased = x.add(rounderFor(x));
  const series = expSeries(x)
    .slice(0, terms)
    .map((coefficient, power) => coefficient * Math.LN2 ** power);
  return polynomial(x.sub(biased.sub(rounderFor(x))), series).mul(biased.bits().shiftLeft(fractionBits(x)));
}

/** `exp(x)` for `x <= 0`, with the error of one more rounding of `x`. What would be subnormal may become 0. */
export const decay = (x: Vec): Vec => (x.lanes === F64 ? exp(x) : quickExp2(x.mul(Math.LOG2E).atLeast(-127)));

/** `exp(rest) * 2^whole`. Two factors reach the subnormals and infinity, which one exponent field cannot. */
function scaledExp(rest: Vec, whole: Vec): Vec {
  const half = whole.mul(0.5).floor();
  const power = (n: Vec): Vec => n.add(rounderFor(rest)).bits().shiftLeft(fractionBits(rest));
  return polynomial(rest, expSeries(rest))
    .mul(power(half))
    .mul(power(whole.sub(half)));
}

export function exp(unbounded: Vec): Vec {
  const [low, high] = byPrecision(unbounded, [-104, 89], [-746, 710]);
  const x = unbounded.atLeast(low).atMost(high);
  const whole = x.mul(Math.LOG2E).round();
  return scaledExp(x.sub(whole.mul(LN2_HIGH)).sub(whole.mul(LN2_LOW)), whole);
}

export function exp2(unbounded: Vec): Vec {
  const bound = byPrecision(unbounded, 160, 1100);
  const x = unbounded.atLeast(-bound).atMost(bound);
  return scaledExp(x.sub(x.round()).mul(Math.LN2), x.round());
}

export function expm1(x: Vec): Vec {
  const series = unrolled(byPrecision(x, 9, 17), (n) => 1 / factorial(n + 1));
  return x
    .abs()
    .lt(0.7)
    .select(x.mul(polynomial(x, series)), exp(x).sub(1));
}

/** Splits `x` into `m * 2^n` with `m` between √½ and √2. Where the logarithm is not finite, `n` is that logarithm. */
function split(x: Vec): [m: Vec, n: Vec] {
  const isSubnormal = x.lt(2 ** (1 - exponentBias(x)));
  const normal = isSubnormal.select(x.mul(2 ** 54), x).bits();
  const shift = normal.sub(x.like(Math.SQRT1_2)).shiftRight(fractionBits(x));
  const m = normal.sub(shift.shiftLeft(fractionBits(x))).as(x.lanes);
  const n = (x.lanes === F32 ? shift.to(F32) : smallToFloat64(shift)).sub(isSubnormal.and(54));
  // All bits set is a NaN.
  return [m, x.lt(Infinity).select(x.eq(0).select(-Infinity, n), x).or(x.lt(0))];
}

/** `log m = 2 atanh s`, for an `m` from `split`. */
function logNearOne(m: Vec, terms = byPrecision(m, 4, 10)): Vec {
  const s = m.sub(1).div(m.add(1));
  const square = s.mul(s);
  const series = unrolled(terms, (k) => 2 / (2 * k + 3));
  return s.add(s).add(s.mul(square).mul(polynomial(square, series)));
}

export function log(x: Vec): Vec {
  const [m, n] = split(x);
  // The bound keeps an infinite `n` from meeting its own negative.
  return logNearOne(m).add(n.atLeast(-2000).atMost(2000).mul(LN2_LOW)).add(n.mul(LN2_HIGH));
}

export function log2(x: Vec): Vec {
  const [m, n] = split(x);
  return logNearOne(m).mul(Math.LOG2E).add(n);
}

export function log1p(x: Vec): Vec {
  const sum = x.add(1);
  // What rounding took from the sum. It is NaN where the logarithm is infinite.
  const lost = x.sub(sum.sub(1)).div(sum);
  return sum.eq(1).select(x, log(sum).add(lost.and(lost.eq(lost))));
}

/** `(m * 2^n)^y` in float64 lanes, with the digits and the range that a float32 needs. */
function roughPower(m: Vec, n: Vec, y: Vec): Vec {
  const exponent = logNearOne(m, 6).mul(Math.LOG2E).add(n).mul(y);
  return quickExp2(exponent.atLeast(-200).atMost(200), 10);
}

/** For float32, with C's answers at the corners. */
export function pow(x: Vec, y: Vec): Vec {
  const size = inDoubles(roughPower, ...split(x.abs()), y);
  const [isWhole, half] = [y.floor().eq(y), y.mul(0.5)];
  const signed = size.or(x.and(-0).and(isWhole).and(half.floor().ne(half)));
  const isOne = y
    .eq(0)
    .or(x.eq(1))
    .or(x.eq(-1).and(y.abs().eq(Infinity)));
  return isOne.select(1, x.lt(0).and(x.gt(-Infinity)).unless(isWhole).select(NaN, signed));
}

export function tanh(x: Vec): Vec {
  const size = x.abs();
  if (x.lanes === F64) {
    const less = expm1(size.mul(-2));
    return withSignOf(x, less.div(less.add(2)).abs());
  }
  const square = x.mul(x);
  const series = polynomial(square, [-0.3333332, 0.13332601, -0.05385385, 0.02107773, -0.00628243]);
  const e = decay(size.mul(-2));
  return withSignOf(x, size.lt(0.55).select(size.add(size.mul(square).mul(series)), oneMinus(e).div(e.add(1))));
}

/** `1 + exp(-x)`, the reciprocal of the sigmoid. */
export const inverseGate = (x: Vec): Vec => exp(x.neg()).add(1);
/** The same, with the error of one more rounding of `x`. */
export const quickInverseGate = (x: Vec): Vec =>
  x.lanes === F64 ? inverseGate(x) : quickExp2(x.mul(-Math.LOG2E).atLeast(-127).atMost(128)).add(1);

// The rest is for float32 only.

/** The chance that a standard normal value exceeds `t >= 0`. Beyond 6 it is too small to add to 1, and counts as 0. */
function normalTail(t: Vec): Vec {
  const logTail = [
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
  const inBase2 = logTail.map((coefficient) => coefficient * Math.LOG2E);
  return quickExp2(polynomial(t.atMost(6), inBase2)).unless(t.gt(6));
}

export function normalCdf(x: Vec): Vec {
  const tail = normalTail(x.abs());
  return x.lt(0).select(tail, oneMinus(tail));
}

export function erf(x: Vec): Vec {
  const size = x.abs();
  const series = polynomial(x.mul(x), [1.1283791, -0.37612525, 0.11282141, -0.0267789, 5.011953e-3, -6.090308e-4]);
  return withSignOf(x, size.lt(0.9).select(size.mul(series), oneMinus(normalTail(size.mul(Math.SQRT2)).mul(2))));
}
