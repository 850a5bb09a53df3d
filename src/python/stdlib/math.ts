/** Python's `math`. */
import { float64, scalar_tensor, type Tensor } from '../../index.js';
import { float, int, list, sum, zip } from '../builtins/index.js';
import {
  type Dynamic,
  OverflowError,
  TypeError,
  ValueError,
  asFloat,
  asInt,
  asTuple,
  def,
  isReal,
} from '../core/index.js';
import { asIndex, mul } from '../operators/index.js';
import { isNegative } from '../text/floats.js';

export const pi: number = Math.PI;
export const tau: number = 2 * Math.PI;
export const e: number = Math.E;
export const inf: number = Infinity;
export const nan: number = Number.NaN;

function real(value: Dynamic): number {
  if (typeof value === 'string') throw new TypeError('must be real number, not str');
  return Number(isReal(value) ? value : float(value));
}

function checkDomain(condition: boolean): void {
  if (!condition) throw new ValueError('math domain error');
}

type Formula = (...values: number[]) => number;

/** Raises where JavaScript would turn ordinary numbers into NaN or an infinity. */
const checked =
  (formula: Formula, mayOverflow = false) =>
  (...args: Dynamic[]): number => {
    const values = args.map(real);
    const result = formula(...values);
    if (Number.isFinite(result)) return asFloat(result);
    checkDomain(!Number.isNaN(result) || values.some(Number.isNaN));
    if (!values.every(Number.isFinite)) return result;
    checkDomain(mayOverflow && values[0] !== 0);
    throw new OverflowError('math range error');
  };

/** For what JavaScript lacks and the tensor library has. */
const onTensor = (op: (x: Tensor) => Tensor) => (x: number) => Number(op(scalar_tensor(x, { dtype: float64 })).item());

export const sqrt = checked(Math.sqrt);
export const cbrt = checked(Math.cbrt);
export const exp = checked(Math.exp, true);
export const exp2 = checked((x) => 2 ** x, true);
export const expm1 = checked(Math.expm1, true);
export const log = checked((x, base) => (base === undefined ? Math.log(x) : Math.log(x) / Math.log(base)));
export const log2 = checked(Math.log2);
export const log10 = checked(Math.log10);
export const log1p = checked(Math.log1p);
export const pow = checked((x, y) => (x === 1 ? 1 : x ** y), true);
export const sin = checked(Math.sin);
export const cos = checked(Math.cos);
export const tan = checked(Math.tan);
export const asin = checked(Math.asin);
export const acos = checked(Math.acos);
export const atan = checked(Math.atan);
export const atan2 = checked(Math.atan2);
export const sinh = checked(Math.sinh, true);
export const cosh = checked(Math.cosh, true);
export const tanh = checked(Math.tanh);
export const asinh = checked(Math.asinh);
export const acosh = checked(Math.acosh);
export const atanh = checked(Math.atanh);
export const hypot = checked(Math.hypot, true);
export const fabs = checked(Math.abs);
export const fmod = checked((x, y) => x % y);
export const copysign = checked((x, y) => (isNegative(y) ? -Math.abs(x) : Math.abs(x)));
export const ldexp = checked((x, power) => x * 2 ** power, true);
export const degrees = checked((x) => x * (180 / pi), true);
export const radians = checked((x) => x * (pi / 180));
export const erf = checked(onTensor((x) => x.erf()));
export const erfc = checked(onTensor((x) => x.erfc()));
export const lgamma = checked(onTensor((x) => x.lgamma()));

export const gamma = checked((x) => {
  if (Number.isInteger(x) && x > 0 && x < 172) return Number(factorial(x - 1));
  return (x < 0 && Math.floor(x) % 2 !== 0 ? -1 : 1) * Math.exp(lgamma(x));
}, true);

const rounding = (formula: Formula) => (x: Dynamic) => int(typeof x === 'bigint' ? x : formula(real(x)));

export const floor = rounding(Math.floor);
export const ceil = rounding(Math.ceil);
export const trunc = rounding(Math.trunc);

export const isnan = (x: Dynamic): boolean => Number.isNaN(real(x));
export const isfinite = (x: Dynamic): boolean => Number.isFinite(real(x));
export const isinf = (x: Dynamic): boolean => Math.abs(real(x)) === Infinity;

export const isclose = def(
  'isclose(a, b, *, rel_tol=, abs_tol=)',
  (first: Dynamic, second: Dynamic, rel_tol: number = 1e-9, abs_tol: number = 0): boolean => {
    const [a, b] = [real(first), real(second)];
    const allowed = Math.max(rel_tol * Math.max(Math.abs(a), Math.abs(b)), abs_tol);
    return a === b || (Number.isFinite(a - b) && Math.abs(a - b) <= allowed);
  },
);

export const modf = (x: Dynamic): number[] => asTuple([real(x) % 1, Math.trunc(real(x))].map(asFloat));

export const dist = (p: Dynamic, q: Dynamic): number =>
  hypot(...Array.from(zip(p, q, { strict: true }), ([a, b]) => real(a) - real(b)));

/** Keeps what each addition rounds away, so the sum is rounded once. */
export function fsum(values: Dynamic): number {
  let parts: number[] = [];
  for (let carried of list(values).map(real)) {
    parts = parts.flatMap((part) => {
      const [large, small] = Math.abs(carried) < Math.abs(part) ? [part, carried] : [carried, part];
      carried = large + small;
      return (Number.isFinite(carried) && small - (carried - large)) || [];
    });
    parts.push(carried);
  }
  return asFloat(parts.reduceRight((total, part) => total + part, 0));
}

export const prod = def(
  'prod(iterable, *, start=)',
  (values: Dynamic, start: Dynamic = 1): Dynamic => list(values).reduce((total, value) => mul(total, value), start),
);

const whole = (value: Dynamic): bigint => (typeof value === 'bigint' ? value : BigInt(asIndex(value)));
const magnitude = (value: bigint): bigint => (value < 0n ? -value : value);
const commonDivisor = (a: bigint, b: bigint): bigint => (b === 0n ? magnitude(a) : commonDivisor(b, a % b));

export const gcd = (...values: Dynamic[]): number => asInt(values.map(whole).reduce(commonDivisor, 0n));
export const lcm = (...values: Dynamic[]): number =>
  asInt(values.map(whole).reduce((a, b) => (a * b === 0n ? 0n : magnitude(a * b) / commonDivisor(a, b)), 1n));

export function perm(n: number, k: number | null = null): number {
  if (n < 0 || (k ?? 0) < 0) throw new ValueError(`${n < 0 ? 'n' : 'k'} must be a non-negative integer`);
  let product = 1n;
  for (let i = 0n; i < whole(k ?? n); i++) product *= whole(n) - i;
  return asInt(product);
}

export function factorial(n: number): number {
  if (n < 0) throw new ValueError('factorial() not defined for negative values');
  return perm(n);
}

export const comb = (n: number, k: number): number => asInt(BigInt(perm(n, k)) / BigInt(perm(k)));

export function isqrt(n: number): number {
  const square = whole(n);
  if (square < 0n) throw new ValueError('isqrt() argument must be nonnegative');
  let root = square;
  while (root * root > square) root = (root + square / root) / 2n;
  return asInt(root);
}

export const sumprod = (p: Dynamic, q: Dynamic): Dynamic =>
  sum(Array.from(zip(p, q, { strict: true }), ([a, b]) => mul(a, b)));

export function frexp(x: Dynamic): number[] {
  const [mantissa, exponent] = scalar_tensor(real(x), { dtype: float64 }).frexp();
  return asTuple([asFloat(mantissa.item()), exponent.item()]);
}
