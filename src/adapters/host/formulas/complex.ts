// The primitives on complex numbers, with C99's branch cuts: the sign of a zero picks the side.
import type { Complex } from '../../../at/core/scalar.js';
import { signbit } from './real.js';

const of = (real: number, imag: number): Complex => ({ real, imag });
const ONE = of(1, 0);

const withSignOf = (x: number, sign: number): number => (signbit(x) === signbit(sign) ? x : -x);
const isInfinite = (z: Complex): boolean => Math.abs(z.real) === Infinity || Math.abs(z.imag) === Infinity;
const scaled = (z: Complex, scale: number): Complex => of(z.real * scale, z.imag * scale);
const timesI = (z: Complex): Complex => of(-z.imag, z.real);
const overI = (z: Complex): Complex => of(z.imag, -z.real);
/** A product in which an exact zero factor outweighs an infinity or a NaN. */
const times = (a: number, b: number): number =>
  a === 0 || b === 0 ? (Math.sign(a) || a) * (Math.sign(b) || b) || 0 : a * b;

export const abs = (z: Complex): number => Math.hypot(z.real, z.imag);
export const isnan = (z: Complex): boolean => Number.isNaN(z.real) || Number.isNaN(z.imag);
export const eq = (a: Complex, b: Complex): boolean => a.real === b.real && a.imag === b.imag;
export const ne = (a: Complex, b: Complex): boolean => !eq(a, b);

export const neg = (z: Complex): Complex => of(-z.real, -z.imag);
export const conj_physical = (z: Complex): Complex => of(z.real, -z.imag);
export const sign = (z: Complex): Complex => (abs(z) === 0 ? of(0, 0) : of(z.real / abs(z), z.imag / abs(z)));
export const add = (a: Complex, b: Complex): Complex => of(a.real + b.real, a.imag + b.imag);
export const sub = (a: Complex, b: Complex): Complex => of(a.real - b.real, a.imag - b.imag);
export const mul = (a: Complex, b: Complex): Complex =>
  of(a.real * b.real - a.imag * b.imag, a.real * b.imag + a.imag * b.real);

/** Smith's division, which does not square the divisor and so does not overflow early. */
export function div(a: Complex, b: Complex): Complex {
  if (b.real === 0 && b.imag === 0) return of(a.real / 0, a.imag / 0);
  if (Math.abs(b.real) < Math.abs(b.imag)) return div(overI(a), overI(b));
  const ratio = b.imag / b.real;
  const divisor = b.real + b.imag * ratio;
  return of((a.real + a.imag * ratio) / divisor, (a.imag - a.real * ratio) / divisor);
}

export function sqrt({ real, imag }: Complex): Complex {
  if (Math.abs(imag) === Infinity) return of(Infinity, imag);
  if (real === 0 && imag === 0) return of(0, imag);
  const larger = Math.sqrt(Math.abs(real) / 2 + Math.hypot(real / 2, imag / 2));
  const smaller = Math.abs(imag) / (2 * larger);
  return real >= 0 ? of(larger, withSignOf(smaller, imag)) : of(smaller, withSignOf(larger, imag));
}

export function exp({ real, imag }: Complex): Complex {
  const size = Math.exp(real);
  if (imag === 0) return of(size, imag);
  if (Math.abs(real) === Infinity && !Number.isFinite(imag)) return real < 0 ? of(0, 0) : of(real, NaN);
  return of(size * Math.cos(imag), size * Math.sin(imag));
}

export function expm1({ real, imag }: Complex): Complex {
  return of(Math.expm1(real) * Math.cos(imag) - 2 * Math.sin(imag / 2) ** 2, Math.exp(real) * Math.sin(imag));
}

export const log = (z: Complex): Complex => of(Math.log(abs(z)), Math.atan2(z.imag, z.real));
export const log2 = (z: Complex): Complex => scaled(log(z), Math.LOG2E);
export const log10 = (z: Complex): Complex => scaled(log(z), Math.LOG10E);

export function log1p(z: Complex): Complex {
  const { real, imag } = z;
  if (!(abs(z) < 0.5)) return log(of(1 + real, imag));
  return of(Math.log1p(real * (2 + real) + imag * imag) / 2, Math.atan2(imag, 1 + real));
}

export const pow = (a: Complex, b: Complex): Complex => exp(mul(b, log(a)));
export const exp2 = (z: Complex): Complex => pow(of(2, 0), z);

export function sinh({ real, imag }: Complex): Complex {
  if (Math.abs(real) === Infinity && !Number.isFinite(imag)) return of(Infinity, NaN);
  return of(times(Math.sinh(real), Math.cos(imag)), times(Math.cosh(real), Math.sin(imag)));
}

export function cosh({ real, imag }: Complex): Complex {
  if (Math.abs(real) === Infinity && !Number.isFinite(imag)) return of(Infinity, NaN);
  return of(Math.cosh(real) * Math.cos(imag), times(Math.sinh(real), Math.sin(imag)));
}

export function tanh({ real, imag }: Complex): Complex {
  if (Math.abs(real) === Infinity) return of(Math.sign(real), 0);
  const [sine, cosine] = [Math.sin(imag), Math.cos(imag)];
  const divisor = Math.sinh(real) ** 2 + cosine * cosine;
  const along = divisor === Infinity ? Math.sign(real) : (Math.sinh(real) * Math.cosh(real)) / divisor;
  return of(real === 0 ? real : along, imag === 0 ? imag : (sine * cosine) / divisor);
}

// The inverse functions follow Kahan's "Branch cuts for complex elementary functions".

export function asin(z: Complex): Complex {
  if (isInfinite(z)) return of(Math.atan2(z.real, Math.abs(z.imag)), withSignOf(Infinity, z.imag));
  const below = sqrt(of(1 - z.real, -z.imag));
  const above = sqrt(of(1 + z.real, z.imag));
  const real = z.real === 0 ? z.real : Math.atan2(z.real, mul(below, above).real);
  return of(real, Math.asinh(mul(conj_physical(below), above).imag));
}

export function acos(z: Complex): Complex {
  if (isInfinite(z)) return of(Math.atan2(Math.abs(z.imag), z.real), withSignOf(Infinity, -z.imag));
  const below = sqrt(of(1 - z.real, -z.imag));
  const above = sqrt(of(1 + z.real, z.imag));
  const real = z.real === 0 ? Math.PI / 2 : 2 * Math.atan2(below.real, above.real);
  return of(real, Math.asinh(mul(conj_physical(above), below).imag));
}

export function acosh(z: Complex): Complex {
  const { real, imag } = acos(z);
  return of(Math.abs(imag), withSignOf(real, z.imag));
}

export function atanh(z: Complex): Complex {
  const { real, imag } = z;
  if (abs(z) > 1e150) return of(withSignOf(0, real), (Math.PI / 2) * Math.sign(imag || 1 / imag));
  if (real < 0) return neg(atanh(neg(z)));
  return of(
    real === 0 ? real : Math.log1p((4 * real) / ((1 - real) ** 2 + imag * imag)) / 4,
    Math.atan2(2 * imag, (1 - real) * (1 + real) - imag * imag) / 2,
  );
}

export const sin = (z: Complex): Complex => overI(sinh(timesI(z)));
export const cos = (z: Complex): Complex => cosh(timesI(z));
export const tan = (z: Complex): Complex => overI(tanh(timesI(z)));
export const asinh = (z: Complex): Complex => overI(asin(timesI(z)));
export const atan = (z: Complex): Complex => overI(atanh(timesI(z)));
export const reciprocal = (z: Complex): Complex => div(ONE, z);
export const rsqrt = (z: Complex): Complex => div(ONE, sqrt(z));
export const sigmoid = (z: Complex): Complex => div(ONE, add(ONE, exp(neg(z))));
export const silu = (z: Complex): Complex => div(z, add(ONE, exp(neg(z))));

export function logaddexp(a: Complex, b: Complex): Complex {
  if (isnan(a) || isnan(b)) return of(NaN, NaN);
  const [smaller, larger] = a.real < b.real ? [a, b] : [b, a];
  if (larger.real === -Infinity) return smaller;
  if (smaller.real === Infinity) return log(add(exp(a), exp(b)));
  return add(larger, log1p(exp(sub(smaller, larger))));
}

export const sigmoid_backward = (grad: Complex, y: Complex): Complex => mul(grad, conj_physical(mul(sub(ONE, y), y)));
export const tanh_backward = (grad: Complex, y: Complex): Complex => mul(grad, conj_physical(sub(ONE, mul(y, y))));

export function silu_backward(grad: Complex, z: Complex): Complex {
  const gate = sigmoid(z);
  return mul(grad, conj_physical(mul(gate, add(ONE, mul(z, sub(ONE, gate))))));
}

export const add_scaled = (a: Complex, b: Complex, scale: number): Complex => add(a, scaled(b, scale));
export const addcmul = (a: Complex, b: Complex, c: Complex, scale: number): Complex => add_scaled(a, mul(b, c), scale);
export const addcdiv = (a: Complex, b: Complex, c: Complex, scale: number): Complex => add_scaled(a, div(b, c), scale);
export const lerp = (a: Complex, b: Complex, scale: number): Complex => add_scaled(a, sub(b, a), scale);
