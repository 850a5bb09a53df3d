/** Single draws from distributions, by the algorithms that NumPy uses, so that a seed gives its numbers. */
import { unsupported } from '../../../core/index.js';
import type { Source } from './bits.js';

/** Marsaglia and Tsang's method, and below a shape of 1 a rejection from a power law. */
export function gamma(source: Source, shape: number): number {
  if (shape === 0 || shape === 1) return shape && source.exponential();
  while (shape < 1) {
    const [u, bound] = [source.double(), source.exponential()];
    const excess = u <= 1 - shape ? 0 : -Math.log((1 - u) / shape);
    const x = (u <= 1 - shape ? u : 1 - shape + shape * excess) ** (1 / shape);
    if (x <= bound + excess) return x;
  }
  for (const d = shape - 1 / 3; ; ) {
    const x = source.normal();
    const v = (1 + x / Math.sqrt(9 * d)) ** 3;
    if (v > 0 && Math.log(source.double()) < x ** 2 / 2 + d * (1 - v + Math.log(v))) return d * v;
  }
}

/** Jöhnk's method for small parameters. */
export function beta(source: Source, a: number, b: number): number {
  for (const isSmall = a <= 1 && b <= 1; ; ) {
    const [logX, logY] = [a, b].map((one) =>
      isSmall ? Math.log(source.double()) / one : Math.log(gamma(source, one)),
    );
    if (!isSmall || Math.exp(logX) + Math.exp(logY) <= 1) return 1 / (1 + Math.exp(logY - logX));
  }
}

export function binomial(source: Source, n: number, p: number): number {
  if (p > 0.5) return n - binomial(source, n, 1 - p);
  if (n * p > 30) unsupported('a binomial draw with a mean above 30');
  let [count, mass, left] = [0, (1 - p) ** n, source.double()];
  for (; left > mass && count < n; count++)
    [left, mass] = [left - mass, (mass * (n - count) * p) / ((count + 1) * (1 - p))];
  return count;
}

export function poisson(source: Source, rate: number): number {
  if (rate >= 10) unsupported('a Poisson draw with a rate of 10 or more');
  let [count, product] = [0, 1];
  while (rate > 0 && (product *= source.double()) > Math.exp(-rate)) count++;
  return count;
}
