/** Arithmetic on Python's bools, ints, floats and complex numbers. */
import { Scalar } from '../../index.js';
import {
  OverflowError,
  ValueError,
  ZeroDivisionError,
  asFloat,
  asInt,
  isComplex,
  isFloat,
  isReal,
} from '../core/index.js';

type Pair = readonly [real: number, imag: number];

/** An operator's formula for each kind of number. A kind that has none does not support the operator. */
export interface Formulas {
  /** For bools alone, where the result is one too. */
  readonly bool?: (a: boolean, b: boolean) => boolean;
  readonly int?: (a: bigint, b: bigint) => bigint | undefined;
  readonly float?: (a: number, b: number) => number | undefined;
  readonly complex?: (a: Pair, b: Pair) => Pair;
}

const pairOf = (value: unknown): Pair => (isComplex(value) ? [value.real, value.imag] : [Number(value), 0]);

/** The result by the narrowest formula that gives one, or undefined. */
export function calculate({ bool, int, float, complex }: Formulas, a: unknown, b: unknown): unknown {
  if (isReal(a) && isReal(b)) {
    if (bool && typeof a === 'boolean' && typeof b === 'boolean') return bool(a, b);
    const whole = isFloat(a) || isFloat(b) ? undefined : int?.(BigInt(a), BigInt(b));
    if (whole !== undefined) return asInt(whole);
    const real = float?.(toFloat(a), toFloat(b));
    if (real !== undefined) return asFloat(real);
  }
  const areNumbers = [a, b].every((one) => isReal(one) || isComplex(one));
  return areNumbers && complex ? Scalar.complex(...complex(pairOf(a), pairOf(b))) : undefined;
}

/** An int has no negative zero, though JavaScript's arithmetic may have given it one. */
export const toFloat = (value: number): number => (isFloat(value) ? Number(value) : Number(value) + 0);

function divisor<Value extends number | bigint>(value: Value, message: string): Value {
  if (Number(value) === 0) throw new ZeroDivisionError(message);
  return value;
}

function shiftCount(count: bigint): bigint {
  if (count < 0n) throw new ValueError('negative shift count');
  return count;
}

/** The remainder that has the divisor's sign. */
function floatModulo(a: number, b: number): number {
  const rest = a % b;
  if (rest === 0) return b < 0 ? -0 : 0;
  return rest < 0 === b < 0 ? rest : rest + b;
}

function floatQuotient(a: number, b: number): number {
  const quotient = Math.round((a - floatModulo(a, b)) / b);
  return quotient === 0 && 1 / (a / b) < 0 ? -0 : quotient + 0;
}

const intModulo = (a: bigint, b: bigint): bigint => ((a % b) + b) % b;

function floatPower(a: number, b: number): number | undefined {
  if (a === 0 && b < 0) throw new ZeroDivisionError('0.0 cannot be raised to a negative power');
  if (a < 0 && Number.isFinite(a) && Number.isFinite(b) && !Number.isInteger(b)) return undefined;
  const result = a === 1 ? 1 : a ** b;
  if (!Number.isFinite(result) && Number.isFinite(a) && Number.isFinite(b)) {
    throw new OverflowError("(34, 'Numerical result out of range')");
  }
  return result;
}

function complexPower([a, b]: Pair, [c, d]: Pair): Pair {
  const [length, angle] = [Math.hypot(a, b), Math.atan2(b, a)];
  const [size, phase] = [length ** c / Math.exp(angle * d), angle * c + (d === 0 ? 0 : d * Math.log(length))];
  return [size * Math.cos(phase), size * Math.sin(phase)];
}

export const FORMULAS = {
  add: { int: (a, b) => a + b, float: (a, b) => a + b, complex: ([a, b], [c, d]) => [a + c, b + d] },
  sub: { int: (a, b) => a - b, float: (a, b) => a - b, complex: ([a, b], [c, d]) => [a - c, b - d] },
  mul: { int: (a, b) => a * b, float: (a, b) => a * b, complex: ([a, b], [c, d]) => [a * c - b * d, a * d + b * c] },
  truediv: {
    int: (_, b) => void divisor(b, 'division by zero'),
    float: (a, b) => a / divisor(b, 'float division by zero'),
    complex: ([a, b], [c, d]) => {
      const norm = divisor(c * c + d * d, 'complex division by zero');
      return [(a * c + b * d) / norm, (b * c - a * d) / norm];
    },
  },
  floordiv: {
    int: (a, b) => (a - intModulo(a, divisor(b, 'integer division or modulo by zero'))) / b,
    float: (a, b) => floatQuotient(a, divisor(b, 'float floor division by zero')),
  },
  mod: {
    int: (a, b) => intModulo(a, divisor(b, 'integer modulo by zero')),
    float: (a, b) => floatModulo(a, divisor(b, 'float modulo by zero')),
  },
  pow: { int: (a, b) => (b < 0n ? undefined : a ** b), float: floatPower, complex: complexPower },
  matmul: {},
  and: { bool: (a, b) => a && b, int: (a, b) => a & b },
  or: { bool: (a, b) => a || b, int: (a, b) => a | b },
  xor: { bool: (a, b) => a !== b, int: (a, b) => a ^ b },
  lshift: { int: (a, b) => a << shiftCount(b) },
  rshift: { int: (a, b) => a >> shiftCount(b) },
} satisfies Record<string, Formulas>;
