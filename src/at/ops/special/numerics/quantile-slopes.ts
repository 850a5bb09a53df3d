import { digamma } from './gamma.js';

// How a sample moves with its shape parameter while its quantile stays: -(∂cdf/∂shape) / pdf. Each tail of the cdf is
// the density times a continued fraction, so the density cancels and nothing underflows.

const TINY = 1e-300;

/** `1 / (b0 + a1 / (b1 + a2 / …))` by Lentz's method, where `term(n)` gives `[an, bn]`. */
function continuedFraction(b0: number, term: (n: number) => [number, number]): number {
  let [value, c, d] = [b0, b0, 0];
  for (let n = 1, quiet = 0; quiet < 2 && n < 1e5; n++) {
    const [a, b] = term(n);
    d = 1 / (b + a * d || TINY);
    c = b + a / c || TINY;
    value *= c * d;
    quiet = Math.abs(c * d - 1) > 1e-15 ? 0 : quiet + 1;
  }
  return 1 / value;
}

/** The derivative of `weight * fraction` over `weight`, given that of `log(weight)`. */
function slopeOfProduct(fraction: (shape: number) => number, shape: number, logWeightSlope: number): number {
  const step = 1e-5 * Math.min(shape, Math.sqrt(shape));
  const [below, above] = [fraction(shape - step), fraction(shape + step)];
  return Math.sqrt(below * above) * (logWeightSlope + Math.log(above / below) / (2 * step));
}

/** For a sample `x` of the gamma distribution with rate 1. */
export function gammaSampleSlope(shape: number, x: number): number {
  if (x === 0 || shape === 0) return 0;
  if (shape > 1e6) return x === shape ? 1 : (x * Math.log1p((x - shape) / shape)) / (x - shape);
  const lower = (a: number): number =>
    continuedFraction(a, (n) => [n % 2 ? -(a + (n - 1) / 2) * x : (n / 2) * x, a + n]);
  const upper = (a: number): number => continuedFraction(x - a + 1, (n) => [n * (a - n), x - a + 2 * n + 1]);
  const logWeightSlope = Math.log(x) - digamma(shape);
  return x > shape + 1
    ? x * slopeOfProduct(upper, shape, logWeightSlope)
    : -x * slopeOfProduct(lower, shape, logWeightSlope);
}

function betaFraction(a: number, b: number, x: number): number {
  const term = (n: number): [number, number] => {
    const m = Math.floor(n / 2);
    return [((n % 2 ? -(a + m) * (a + b + m) : m * (b - m)) * x) / ((a + n - 1) * (a + n)), 1];
  };
  return continuedFraction(1, term) / a;
}

/** For a sample `x` of the beta distribution with shapes `a` and `b`: its slope in `a`, over `1 - x`. */
export function betaSampleSlope(a: number, b: number, x: number): number {
  if (x === 0) return 0;
  const logWeightSlope = Math.log(x) - digamma(a) + digamma(a + b);
  return x > (a + 1) / (a + b + 2)
    ? x * slopeOfProduct((shape) => betaFraction(b, shape, 1 - x), a, logWeightSlope)
    : -x * slopeOfProduct((shape) => betaFraction(shape, b, x), a, logWeightSlope);
}
