import type { Twister } from '../../core/index.js';

// Large means use Hörmann's transformed rejection (1993): PTRS for Poisson counts and BTRS for binomial ones.

const LARGE_MEAN = 10;

const stirling = (k: number): number => (k + 0.5) * Math.log(k + 1) - (k + 1) + Math.log(2 * Math.PI) / 2;

/** What `stirling` lacks of log(k!). */
function stirlingError(k: number): number {
  const square = (k + 1) ** 2;
  if (k >= 10) return (1 / 12 - (1 / 360 - 1 / 1260 / square) / square) / (k + 1);
  let factorial = 1;
  for (let factor = 2; factor <= k; factor++) factorial *= factor;
  return Math.log(factorial) - stirling(Math.floor(k));
}

export function drawPoisson(rate: number, source: Twister): number {
  if (rate === 0 || rate === Infinity) return rate;
  if (rate < LARGE_MEAN) {
    const limit = Math.exp(-rate);
    let count = 0;
    for (let product = source.double(); product > limit; product *= source.double()) count++;
    return count;
  }
  const b = 0.931 + 2.53 * Math.sqrt(rate);
  const a = -0.059 + 0.02483 * b;
  for (;;) {
    const [u, v] = [source.double() - 0.5, source.double()];
    const margin = 0.5 - Math.abs(u);
    const k = Math.floor(((2 * a) / margin + b) * u + rate + 0.43);
    if (margin >= 0.07 && v <= 0.9277 - 3.6224 / (b - 2)) return k;
    if (k < 0 || (margin < 0.013 && v > margin)) continue;
    const height = (v * (1.1239 + 1.1328 / (b - 3.4))) / (a / margin ** 2 + b);
    if (Math.log(height) <= k * Math.log(rate) - rate - stirling(k) - stirlingError(k)) return k;
  }
}

export function drawBinomial(n: number, p: number, source: Twister): number {
  if (n <= 0 || p <= 0) return 0;
  if (Number.isNaN(n + p)) return Number.NaN;
  if (p >= 1 || n === Infinity) return n;
  if (p > 0.5) return n - drawBinomial(n, 1 - p, source);
  if (n * p < LARGE_MEAN) {
    // Counts the geometric waiting times that fit in the trials.
    let count = -1;
    for (let trials = 0; trials <= n; count++) trials += Math.ceil(Math.log(source.double()) / Math.log1p(-p));
    return count;
  }
  const spread = Math.sqrt(n * p * (1 - p));
  const b = 1.15 + 2.53 * spread;
  const a = -0.0873 + 0.0248 * b + 0.01 * p;
  const odds = p / (1 - p);
  const mode = Math.floor((n + 1) * p);
  for (;;) {
    const [u, v] = [source.double() - 0.5, source.double()];
    const margin = 0.5 - Math.abs(u);
    const k = Math.floor(((2 * a) / margin + b) * u + n * p + 0.5);
    if (k < 0 || k > n) continue;
    if (margin >= 0.07 && v <= 0.92 - 4.2 / b) return k;
    const height = (v * (2.83 + 5.1 / b) * spread) / (a / margin ** 2 + b);
    const logRatio =
      (mode + 0.5) * Math.log((mode + 1) / (odds * (n - mode + 1))) +
      (n + 1) * Math.log((n - mode + 1) / (n - k + 1)) +
      (k + 0.5) * Math.log((odds * (n - k + 1)) / (k + 1)) +
      (stirlingError(mode) + stirlingError(n - mode) - stirlingError(k) - stirlingError(n - k));
    if (Math.log(height) <= logRatio) return k;
  }
}
