import { type DType, type ElementArray, type NumberArray, Category } from './dtype.js';
import { bfloat16ToNumber, float16ToNumber, numberToBFloat16, numberToFloat16 } from './half.js';
import { type Element, type ScalarLike, imagOf, narrowInt64, toNumber } from './scalar.js';

const INT64_MIN = -(2n ** 63n);

/** Truncates as x86 does: NaN and whatever does not fit become the lowest value. */
export function floatToInt64(value: number): bigint {
  return Math.abs(value) < 2 ** 63 ? BigInt(Math.trunc(value)) : INT64_MIN;
}

export function floatToInt32(value: number): number {
  return Math.abs(value) < 2 ** 31 ? value | 0 : -(2 ** 31);
}

/** The element at a position of an array that holds `dtype`. For single values; loops belong in the adapters. */
export function readElement(array: ElementArray, dtype: DType, position: number): Element {
  if (dtype.is_complex) return { real: array[2 * position] as number, imag: array[2 * position + 1] as number };
  const raw = array[position];
  if (dtype.encoding) return dtype.encoding.read(raw);
  if (typeof raw === 'bigint') return narrowInt64(raw);
  if (dtype.name === 'float16') return float16ToNumber(raw);
  if (dtype.name === 'bfloat16') return bfloat16ToNumber(raw);
  return dtype.category === Category.bool ? raw !== 0 : raw;
}

/** Casts a value to `dtype` as C++ would, and stores it. */
export function writeElement(array: ElementArray, dtype: DType, position: number, value: ScalarLike): void {
  const real = toNumber(value);
  const numbers = array as NumberArray;
  if (dtype.is_complex) {
    numbers[2 * position] = real;
    numbers[2 * position + 1] = imagOf(value);
  } else if (dtype.encoding) array[position] = dtype.encoding.write(value);
  else if (dtype.name === 'int64') array[position] = typeof value === 'bigint' ? value : floatToInt64(real);
  else if (dtype.name === 'float16') numbers[position] = numberToFloat16(real);
  else if (dtype.name === 'bfloat16') numbers[position] = numberToBFloat16(real);
  else if (dtype.is_floating_point) numbers[position] = real;
  else if (dtype.category === Category.bool) numbers[position] = Number(real !== 0 || imagOf(value) !== 0);
  else if (typeof value === 'bigint') numbers[position] = Number(BigInt.asIntN(32, value));
  else numbers[position] = Number.isSafeInteger(real) ? real : floatToInt32(real);
}

/** A function that rounds a number to what a real dtype stores for it. */
export function roundingTo(dtype: DType): (value: number) => number {
  const cell = new dtype.ArrayType(1);
  return (value) => {
    writeElement(cell, dtype, 0, value);
    return Number(readElement(cell, dtype, 0));
  };
}
