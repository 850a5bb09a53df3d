// The tails and the inverse of the normal distribution, on JavaScript numbers.
import { erf, erfc, erfcx } from '../../../core/erf.js';

const HALF_ROOT_PI = Math.sqrt(Math.PI) / 2;
/** Each start is right to two digits, and each of Newton's steps doubles them. */
const STEPS = 3;

function inverseNearZero(y: number): number {
  let x = HALF_ROOT_PI * y * (1 + (Math.PI / 12) * y * y);
  for (let step = 0; step < STEPS; step++) x -= (erf(x) - y) * HALF_ROOT_PI * Math.exp(x * x);
  return x;
}

/** The inverse of `erfc` up to 0.5. It starts from Winitzki's approximation, and solves for the logarithm. */
function inverseInTail(tail: number): number {
  if (tail === 0) return Infinity;
  const logTail = Math.log(tail);
  const spread = logTail + Math.log(2 - tail);
  const middle = 2 / (0.147 * Math.PI) + spread / 2;
  let x = Math.sqrt(Math.sqrt(middle * middle - spread / 0.147) - middle);
  for (let step = 0; step < STEPS; step++) {
    const scaled = erfcx(x);
    x += (Math.log(scaled) - x * x - logTail) * HALF_ROOT_PI * scaled;
  }
  return x;
}

export function erfinv(y: number): number {
  return Math.abs(y) <= 0.5 ? inverseNearZero(y) : Math.sign(y) * inverseInTail(1 - Math.abs(y));
}

export function ndtri(p: number): number {
  return Math.SQRT2 * (p < 0.25 ? -inverseInTail(2 * p) : erfinv(2 * p - 1));
}

export function logNdtr(x: number): number {
  const scaled = x * Math.SQRT1_2;
  return x < -1 ? Math.log(erfcx(-scaled) / 2) - scaled * scaled : Math.log1p(-erfc(scaled) / 2);
}
