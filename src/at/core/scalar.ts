import { Category, type DType, bool, float64, complex128, get_default_dtype, int64 } from './dtype.js';
import { check } from './errors.js';

/** A complex number, as `item()` and `tolist()` give it. */
export interface Complex {
  readonly real: number;
  readonly imag: number;
}

/** The value of one element. An int64 is a bigint only beyond 2^53. */
export type Element = number | bigint | boolean | Complex;

/** A Python number that JavaScript cannot spell: a whole float such as `2.0`, or a complex number. */
export class Scalar implements Complex {
  private constructor(
    readonly real: number,
    readonly imag: number,
    /** @internal */
    readonly isComplex: boolean,
  ) {}

  /** Python's `float(value)`: a float even when the value is whole. */
  static float(value: number): Scalar {
    return new Scalar(value, 0, false);
  }

  /** Python's `complex(real, imag)`. */
  static complex(real: number, imag = 0): Scalar {
    return new Scalar(real, imag, true);
  }

  /** Lets a float take part in JavaScript's arithmetic. */
  valueOf(): number {
    check(!this.isComplex, 'a complex number cannot be read as a real one');
    return this.real;
  }
}

/** What stands for a Python number: a safe integer or a bigint is an int, any other number a float. */
export type ScalarLike = Element | Scalar;

export function isScalar(value: unknown): value is ScalarLike {
  const type = typeof value;
  if (type !== 'object') return type === 'number' || type === 'boolean' || type === 'bigint';
  const parts = value as Partial<Complex> | null;
  return (
    value instanceof Scalar ||
    (isPlainObject(value) && typeof parts?.real === 'number' && typeof parts.imag === 'number')
  );
}

export function isPlainObject(value: unknown): value is Record<string, unknown> {
  if (typeof value !== 'object' || value === null) return false;
  const prototype = Object.getPrototypeOf(value);
  // Compared by depth, so that an object from another realm counts too.
  return prototype === Object.prototype || prototype === null || Object.getPrototypeOf(prototype) === null;
}

export function isPythonInt(value: number): boolean {
  return Number.isSafeInteger(value) && !Object.is(value, -0);
}

export function categoryOf(value: ScalarLike): Category {
  if (typeof value === 'number') return isPythonInt(value) ? Category.integer : Category.floating;
  if (typeof value === 'bigint') return Category.integer;
  if (typeof value === 'boolean') return Category.bool;
  return value instanceof Scalar && !value.isComplex ? Category.floating : Category.complex;
}

/** The dtype that holds a Python number without loss. */
export function exactDTypeOf(value: ScalarLike): DType {
  return EXACT_DTYPES[categoryOf(value)];
}
const EXACT_DTYPES = [bool, int64, float64, complex128];

/** The dtype that Python numbers of a category take in a tensor. */
export function defaultDTypeOf(category: Category): DType {
  if (category === Category.complex) return get_default_dtype().to_complex();
  return category === Category.floating ? get_default_dtype() : EXACT_DTYPES[category];
}

/** The real part, as a number. */
export function toNumber(value: ScalarLike): number {
  return typeof value === 'object' ? value.real : Number(value);
}

export function imagOf(value: ScalarLike): number {
  return typeof value === 'object' ? value.imag : 0;
}

export function scalarEquals(value: ScalarLike, real: number): boolean {
  return toNumber(value) === real && imagOf(value) === 0;
}

export function negateScalar(value: ScalarLike): ScalarLike {
  if (typeof value === 'bigint') return -value;
  const category = categoryOf(value);
  if (category === Category.complex) return Scalar.complex(-toNumber(value), -imagOf(value));
  return category === Category.floating ? Scalar.float(-toNumber(value)) : 0 - toNumber(value);
}

export function conjugateScalar(value: ScalarLike): ScalarLike {
  return imagOf(value) === 0 ? value : Scalar.complex(toNumber(value), -imagOf(value));
}

/** An int64 as users see it: a number where that is exact. */
export function narrowInt64(value: bigint): number | bigint {
  const number = Number(value);
  return Number.isSafeInteger(number) ? number : value;
}

const LARGEST_FLOAT: Partial<Record<string, number>> = {
  float16: 65504,
  bfloat16: 3.3895313892515355e38,
  float32: 3.4028234663852886e38,
};

/** The largest finite value of a floating or complex dtype. */
export function largestFloat(dtype: DType): number {
  return dtype.encoding?.largest ?? LARGEST_FLOAT[dtype.to_real().name] ?? Number.MAX_VALUE;
}

export function overflows(value: ScalarLike, dtype: DType): boolean {
  if (dtype === bool) return false;
  if (imagOf(value) !== 0 && !dtype.is_complex) return true;
  const real = typeof value === 'bigint' ? value : toNumber(value);
  if (dtype.category >= Category.floating) {
    const largest = largestFloat(dtype);
    return [Number(real), imagOf(value)].some((part) => Number.isFinite(part) && Math.abs(part) > largest);
  }
  const limit = 2 ** (8 * dtype.itemsize - Number(dtype.is_signed));
  // An unsigned type takes a negative int, which wraps.
  const lowest = dtype.is_signed ? -limit : categoryOf(value) === Category.integer ? 1 - limit : 0;
  return !(real >= lowest && (dtype.itemsize === 8 ? real < limit : real <= limit - 1));
}

/** The check that ATen makes when it reads a Scalar as an element of a dtype. */
export function checkFits(value: ScalarLike, dtype: DType): void {
  check(!overflows(value, dtype), () => {
    const sized = dtype.name === 'int32' || dtype.category !== Category.integer ? dtype.cppName : `${dtype.name}_t`;
    return `value cannot be converted to type ${sized} without overflow`;
  });
}

/** Python's `None` is either. */
export const isNone = (value: unknown): value is null | undefined => value === null || value === undefined;
