// The gamma function and its kin, on JavaScript numbers.
import { erfc } from '../../../core/erf.js';

export const EULER = 0.5772156649015329;

/** B₂, B₄ and so on. From `FAR` onwards they take the asymptotic series below to double precision. */
const BERNOULLI = [1 / 6, -1 / 30, 1 / 42, -1 / 30, 5 / 66, -691 / 2730, 7 / 6, -3617 / 510, 43867 / 798];
const FAR = 10;

/** The sum of `B(n) / divisor(n) / x ** n` over the even `n`. */
function bernoulliSeries(x: number, divisor: (n: number) => number): number {
  const step = 1 / (x * x);
  return BERNOULLI.reduceRight((sum, number, i) => (sum + number / divisor(2 * i + 2)) * step, 0);
}

/** What Stirling's formula lacks of `lgamma`. */
const stirlingError = (x: number): number => x * bernoulliSeries(x, (n) => n * (n - 1));

/** Hurwitz's zeta function: the leading terms one by one, and the rest by the Euler-Maclaurin formula. */
export function zeta(s: number, q: number): number {
  if (s <= 1) return s === 1 ? Infinity : NaN;
  if (q <= 0) {
    const fraction = q - Math.floor(q);
    if (fraction === 0 || q === -Infinity) return Infinity;
    // The terms left of zero mirror a stretch of those right of it.
    return Number.isInteger(s) ? zeta(s, fraction) + (-1) ** s * (zeta(s, 1 - fraction) - zeta(s, 1 - q)) : NaN;
  }
  let [sum, at] = [0, q];
  for (let count = 0; count < FAR; count++, at++) {
    const term = at === 1 ? 1 : at ** -s;
    sum += term;
    if (term < sum * 2 ** -56) return sum;
  }
  const first = at ** -s;
  let tail = at / (s - 1) + 0.5;
  let factor = s / (2 * at);
  BERNOULLI.forEach((number, i) => {
    const n = 2 * i + 2;
    tail += number * factor;
    factor *= ((s + n - 1) * (s + n)) / ((n + 1) * (n + 2) * at * at);
  });
  return sum + first * tail;
}

let taylorAtTwo: number[] | undefined;

/** `lgamma(2 + z)` for `|z| <= 0.5`, which keeps its precision at the zeros 1 and 2. */
function lgammaNearTwo(z: number): number {
  taylorAtTwo ??= Array.from({ length: 27 }, (_, i) => zeta(i + 2, 2) / (i + 2));
  return z * (1 - EULER + z * taylorAtTwo.reduceRight((sum, coefficient) => coefficient - z * sum, 0));
}

export function lgamma(x: number): number {
  if (Math.abs(x) === Infinity) return Infinity;
  if (x >= FAR) return (x - 0.5) * Math.log(x) - x + Math.log(2 * Math.PI) / 2 + stirlingError(x);
  if (x < -0.5) return Math.log(Math.PI / Math.abs(Math.sin(Math.PI * (x - Math.round(x))))) - lgamma(1 - x);
  if (x < 0.5) return lgammaNearTwo(x) - Math.log1p(x) - Math.log(Math.abs(x));
  if (x < 1.5) return lgammaNearTwo(x - 1) - Math.log(x);
  let [product, at] = [1, x];
  while (at > 2.5) product *= --at;
  return Math.log(product) + lgammaNearTwo(at - 2);
}

export function digamma(x: number): number {
  if (x === 0) return -1 / x;
  if (x < 0) return x === Math.floor(x) ? NaN : digamma(1 - x) - Math.PI / Math.tan(Math.PI * (x % 1));
  let [sum, at] = [0, x];
  while (at < FAR) sum += 1 / at++;
  return Math.log(at) - 0.5 / at - bernoulliSeries(at, (n) => n) - sum;
}

export function polygamma(n: number, x: number): number {
  if (n === 0) return digamma(x);
  if (n === 1 && x < 0.5) return (Math.PI / Math.sin(Math.PI * x)) ** 2 - polygamma(1, 1 - x);
  if (n === 1) {
    let [sum, at] = [0, x];
    for (; at < FAR; at++) sum += 1 / (at * at);
    return sum + (1 + 0.5 / at + bernoulliSeries(at, () => 1)) / at;
  }
  return (n % 2 ? 1 : -1) * Math.exp(lgamma(n + 1)) * zeta(n + 1, x);
}

/** `d - log(1 + d)`. */
function logShortfall(d: number): number {
  if (Math.abs(d) > 0.1) return d - Math.log1p(d);
  let sum = 0;
  for (let n = 18; n > 1; n--) sum = 1 / n - d * sum;
  return d * d * sum;
}

/** `x ** a * exp(-x) / gamma(a)`. */
function gammaWeight(a: number, x: number): number {
  if (a < FAR || x < a / 2) return Math.exp(a * Math.log(x) - x - lgamma(a));
  return Math.sqrt(a / (2 * Math.PI)) * Math.exp(-a * logShortfall((x - a) / a) - stirlingError(a));
}

function lowerBySeries(a: number, x: number): number {
  let sum = 1;
  for (let n = 1, term = 1; term > sum * 2 ** -56; n++) sum += term *= x / (a + n);
  return (sum * gammaWeight(a, x)) / a;
}

function upperByContinuedFraction(a: number, x: number): number {
  let rest = 0;
  for (let n = 100 + Math.ceil(5 * Math.sqrt(a)); n > 0; n--) rest = (n * (n - a)) / (x - a + 2 * n + 1 - rest);
  return gammaWeight(a, x) / (x - a + 1 - rest);
}

/** Temme's expansion of the smaller tail, for an `a` at which the other two would take too many steps. */
function tailForLargeShape(a: number, x: number): number {
  const exponent = a * logShortfall((x - a) / a);
  if (exponent > 750) return 0;
  const side = x > a ? 1 : -1;
  const eta = side * Math.sqrt((2 * exponent) / a);
  const series = -1 / 3 + eta * (1 / 12 + eta * (-2 / 135 + eta / 864)) - (1 / 540 + eta / 288) / a;
  return erfc(Math.sqrt(exponent)) / 2 + (side * series * Math.exp(-exponent)) / Math.sqrt(2 * Math.PI * a);
}

/** The regularised incomplete gamma function: the share of `gamma(a)` below `x`, or with `isUpper` above it. */
export function incompleteGamma(a: number, x: number, isUpper: boolean): number {
  if (a < 0 || x < 0 || (a === 0 && !(x > 0)) || (a === Infinity && x === Infinity)) return NaN;
  if (a === 0 || x === Infinity) return isUpper ? 0 : 1;
  if (x === 0 || a === Infinity) return isUpper ? 1 : 0;
  if (Number.isNaN(a + x)) return NaN;
  const isBeyond = x > a && x > 1;
  const tail = (a > 1e6 ? tailForLargeShape : isBeyond ? upperByContinuedFraction : lowerBySeries)(a, x);
  return isBeyond === isUpper ? tail : 1 - tail;
}
