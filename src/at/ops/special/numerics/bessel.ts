// Bessel's and Airy's functions on JavaScript numbers, from series and recurrences that need no tables.
import { EULER } from './gamma.js';

export type Order = 0 | 1;

/** From here on Hankel's asymptotic series reaches double precision. */
const FAR = 20;
/** Below this a series is its first term. */
const TINY = 1e-9;
const NEGLIGIBLE = 2 ** -56;

/** The terms of Hankel's series, summed by their position modulo 4, since each function gives them other signs. */
function hankelSums(order: number, x: number): number[] {
  const sums = [1, 0, 0, 0];
  for (let k = 1, term = 1; k < 2 * FAR && Math.abs(term) > NEGLIGIBLE; k++) {
    term *= (4 * order * order - (2 * k - 1) ** 2) / (8 * k * x);
    sums[k % 4] += term;
  }
  return sums;
}

/** J and Y for a large `x`. */
function farWaves(order: number, x: number): [j: number, y: number] {
  const [a, b, c, d] = hankelSums(order, x);
  const lag = (order / 2 + 0.25) * Math.PI;
  // Subtracting the lag from a large angle would round it.
  const cos = Math.cos(x) * Math.cos(lag) + Math.sin(x) * Math.sin(lag);
  const sin = Math.sin(x) * Math.cos(lag) - Math.cos(x) * Math.sin(lag);
  const size = Math.sqrt(2 / Math.PI / x);
  return [size * ((a - c) * cos - (b - d) * sin), size * ((a - c) * sin + (b - d) * cos)];
}

/** J and Y for `x >= 0`. Miller's recurrence runs down through the orders, and Neumann's series sums them into Y. */
export function besselWaves(order: Order, x: number): [j: number, y: number] {
  if (!(x < FAR)) return farWaves(order, x);
  const logarithm = Math.log(x / 2) + EULER;
  if (x < TINY) return order === 0 ? [1, (2 / Math.PI) * logarithm] : [x / 2, -2 / Math.PI / x];
  let [even, odd, norm, evenSum, oddSum] = [1, 0, 0, 0, 0];
  for (let k = Math.ceil(x / 2 + 3 * Math.sqrt(x) + 5); k > 0; k--) {
    const weight = (k % 2 ? -1 : 1) / k;
    const below = ((4 * k) / x) * even - odd;
    norm += 2 * even;
    evenSum += weight * even;
    oddSum += weight * (below - odd);
    odd = below;
    even = ((4 * k - 2) / x) * odd - even;
  }
  norm += even;
  const [j, rest] = order === 0 ? [even, -2 * evenSum] : [odd, oddSum - even / x];
  return [j / norm, ((2 / Math.PI) * (logarithm * j + rest)) / norm];
}

/** `exp(-|x|) * I(x)`. */
export function scaledBesselI(order: Order, x: number): number {
  const size = Math.abs(x);
  if (!(size < FAR)) {
    const [a, b, c, d] = hankelSums(order, size);
    return (Math.sign(x) ** order * (a - b + c - d)) / Math.sqrt(2 * Math.PI * size);
  }
  let sum = 1;
  for (let k = 1, term = 1; term > sum * NEGLIGIBLE; k++) sum += term *= (x * x) / (4 * k * (k + order));
  return (x / 2) ** order * sum * Math.exp(-size);
}

/** `exp(x) * K(x)`, as the integral of `exp(x - x cosh t) cosh(order t)`, for which the trapezoid rule is all but exact. */
export function scaledBesselK(order: number, x: number): number {
  if (!(x > 0 && x < Infinity)) return x === 0 ? Infinity : x > 0 ? 0 : NaN;
  if (x < TINY) return Math.exp(x) * (order === 0 ? -Math.log(x / 2) - EULER : 1 / x);
  const step = Math.min(0.2, 0.6 / Math.sqrt(x));
  let sum = 0.5;
  for (let k = 1, term = 1; term > sum * NEGLIGIBLE; k++) {
    sum += term = Math.exp(-2 * Math.sinh((k * step) / 2) ** 2 * x) * Math.cosh(order * k * step);
  }
  return sum * step;
}

/** Follows `y'' = x y` from Ai's value and slope at zero, by Taylor series over steps of at most 1. */
function airyFromZero(x: number): number {
  const steps = Math.ceil(Math.abs(x));
  const h = x / steps;
  let [value, rise] = [0.3550280538878172, -0.2588194037928068 * h];
  for (let step = 0; step < steps; step++) {
    let [older, old, last] = [0, value, rise];
    value += rise;
    for (let n = 2; n < 36; n++) {
      [older, old, last] = [old, last, (h ** 3 * (step * old + older)) / (n * (n - 1))];
      value += last;
      rise += n * last;
    }
  }
  return value;
}

export function airy(x: number): number {
  if (!Number.isFinite(x)) return NaN;
  const root = Math.sqrt(Math.abs(x));
  const phase = (2 / 3) * root ** 3;
  if (x > 1) return (root * Math.exp(-phase) * scaledBesselK(1 / 3, phase)) / (Math.PI * Math.sqrt(3));
  return phase < FAR ? airyFromZero(x) : (root / 3) * (farWaves(1 / 3, phase)[0] + farWaves(-1 / 3, phase)[0]);
}
