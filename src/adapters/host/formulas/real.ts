// Each export is the primitive of that name on real numbers. The build turns each into loops of its own.
import { erf, erfc } from '../../../at/core/erf.js';

export { erf, erfc };

const GELU_SCALE = Math.sqrt(2 / Math.PI);
const GELU_CUBIC = 0.044715;

export const abs = (x: number): number => Math.abs(x);
export const ceil = (x: number): number => Math.ceil(x);
export const floor = (x: number): number => Math.floor(x);
export const trunc = (x: number): number => Math.trunc(x);
export const sqrt = (x: number): number => Math.sqrt(x);
export const exp = (x: number): number => Math.exp(x);
export const exp2 = (x: number): number => 2 ** x;
export const expm1 = (x: number): number => Math.expm1(x);
export const log = (x: number): number => Math.log(x);
export const log2 = (x: number): number => Math.log2(x);
export const log10 = (x: number): number => Math.log10(x);
export const log1p = (x: number): number => Math.log1p(x);
export const sin = (x: number): number => Math.sin(x);
export const cos = (x: number): number => Math.cos(x);
export const tan = (x: number): number => Math.tan(x);
export const asin = (x: number): number => Math.asin(x);
export const acos = (x: number): number => Math.acos(x);
export const atan = (x: number): number => Math.atan(x);
export const sinh = (x: number): number => Math.sinh(x);
export const cosh = (x: number): number => Math.cosh(x);
export const tanh = (x: number): number => Math.tanh(x);
export const asinh = (x: number): number => Math.asinh(x);
export const acosh = (x: number): number => Math.acosh(x);
export const atanh = (x: number): number => Math.atanh(x);
export const neg = (x: number): number => -x;
export const sign = (x: number): number => (x > 0 ? 1 : x < 0 ? -1 : 0);
export const reciprocal = (x: number): number => 1 / x;
export const rsqrt = (x: number): number => 1 / Math.sqrt(x);
export const sigmoid = (x: number): number => 1 / (1 + Math.exp(-x));
export const relu = (x: number): number => (x < 0 ? 0 : x);
export const silu = (x: number): number => x / (1 + Math.exp(-x));
export const gelu = (x: number): number => 0.5 * x * (1 + erf(x * Math.SQRT1_2));
export const gelu_tanh = (x: number): number => x * sigmoid(2 * GELU_SCALE * (x + GELU_CUBIC * x * x * x));

export function round(x: number): number {
  const nearest = Math.round(x);
  return nearest - x === 0.5 && nearest % 2 !== 0 ? nearest - 1 : nearest;
}

export const add = (a: number, b: number): number => a + b;
export const sub = (a: number, b: number): number => a - b;
export const mul = (a: number, b: number): number => a * b;
export const div = (a: number, b: number): number => a / b;
export const fmod = (a: number, b: number): number => a % b;
export const maximum = (a: number, b: number): number => Math.max(a, b);
export const minimum = (a: number, b: number): number => Math.min(a, b);
export const atan2 = (a: number, b: number): number => Math.atan2(a, b);
export const hypot = (a: number, b: number): number => Math.hypot(a, b);

export function remainder(a: number, b: number): number {
  const rest = a % b;
  return rest !== 0 && rest < 0 !== b < 0 ? rest + b : rest;
}

export function div_floor(a: number, b: number): number {
  if (b === 0) return a / b;
  const rest = a % b;
  const quotient = Math.round((a - rest) / b) - (rest !== 0 && rest < 0 !== b < 0 ? 1 : 0);
  return quotient === 0 && signbit(a / b) ? -0 : quotient + 0;
}

export function pow(a: number, b: number): number {
  if (b === 2) return a * a;
  // C gives 1 in these cases, where JavaScript gives NaN.
  return a === 1 || (a === -1 && Math.abs(b) === Infinity) ? 1 : a ** b;
}

export function logaddexp(a: number, b: number): number {
  return a === b ? a + Math.LN2 : Math.max(a, b) + Math.log1p(Math.exp(-Math.abs(a - b)));
}

export const relu_backward = (grad: number, x: number): number => (x <= 0 ? 0 : grad);
export const sigmoid_backward = (grad: number, y: number): number => grad * (1 - y) * y;
export const tanh_backward = (grad: number, y: number): number => grad * (1 - y * y);

export function silu_backward(grad: number, x: number): number {
  const gate = sigmoid(x);
  return grad * gate * (1 + x * (1 - gate));
}

export function gelu_backward(grad: number, x: number): number {
  return grad * 0.5 * (1 + erf(x * Math.SQRT1_2) + x * GELU_SCALE * Math.exp(-0.5 * x * x));
}

export function gelu_tanh_backward(grad: number, x: number): number {
  const gate = sigmoid(2 * GELU_SCALE * (x + GELU_CUBIC * x * x * x));
  return grad * gate * (1 + 2 * x * (1 - gate) * GELU_SCALE * (1 + 3 * GELU_CUBIC * x * x));
}

export const clamp = (x: number, low: number, high: number): number => Math.min(Math.max(x, low), high);
export const add_scaled = (a: number, b: number, scale: number): number => a + scale * b;
export const addcmul = (a: number, b: number, c: number, scale: number): number => a + scale * b * c;
export const addcdiv = (a: number, b: number, c: number, scale: number): number => a + (scale * b) / c;

/** Steps from the nearer end, so that both ends are met exactly. */
export function lerp(a: number, b: number, scale: number): number {
  return Math.abs(scale) < 0.5 ? a + scale * (b - a) : b - (b - a) * (1 - scale);
}

export const isnan = (x: number): boolean => Number.isNaN(x);
export const signbit = (x: number): boolean => x < 0 || Object.is(x, -0);
export const eq = (a: number, b: number): boolean => a === b;
export const ne = (a: number, b: number): boolean => a !== b;
export const lt = (a: number, b: number): boolean => a < b;
export const le = (a: number, b: number): boolean => a <= b;
export const gt = (a: number, b: number): boolean => a > b;
export const ge = (a: number, b: number): boolean => a >= b;
