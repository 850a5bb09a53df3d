// The dtypes that are for storing numbers, and on which PyTorch's CPU computes little.
import {
  Category,
  DTYPES,
  DType,
  type Encoding,
  float32,
  float64,
  int16,
  int32,
  int64,
  isIntegral,
  uint8,
} from '../dtype.js';
import { floatToInt64 } from '../elements.js';
import { RuntimeError } from '../errors.js';
import { narrowInt64, toNumber } from '../scalar.js';
import { type Tensor, newTensor } from '../tensor.js';
import { copyOf, packed } from '../values.js';
import { Float8 } from './float8.js';
import { bitsOf, wrapPrimitives } from './primitives.js';

/** A new tensor of `dtype`, each of whose stored elements is computed from one of the source's. */
function mapped<From>(source: Tensor, dtype: DType, change: (element: From) => number | bigint): Tensor {
  const { storage, offset } = packed(source);
  const result = newTensor(source.sizes, dtype);
  const [from, to] = [storage.read(source.dtype), result.storage.write(dtype)];
  for (let i = 0; i < to.length; i++) to[i] = change(from[offset + i] as From);
  return result;
}

function refusePromotion(types: string, a: DType, b: DType): never {
  throw new RuntimeError(
    `Promotion for ${types} is not supported, attempted to promote ${a.scalarName} and ${b.scalarName}`,
  );
}

function float8(name: 'float8_e4m3fn' | 'float8_e5m2', format: Float8): DType {
  const encoding: Encoding = {
    bits: uint8,
    largest: format.largest,
    kernels: /^(abs_cpu|isnan|(addmm|bmm).*)$/,
    prepare: wrapPrimitives,
    read: (raw) => format.values[raw as number],
    write: (value) => format.byteOf(toNumber(value)),
    decode: (source) => mapped<number>(bitsOf(source), float32, (byte) => format.values[byte]),
    encode: (source) => mapped<number>(packed(source, float32), uint8, (value) => format.byteOf(value)),
    promote: (a, b) => refusePromotion('Float8 Types', a, b),
  };
  const scalarName = `F${name.slice(1)}`;
  return new DType(name, Category.floating, Uint8Array, scalarName, `c10::${scalarName}`, encoding);
}

/** As `floatToInt64`, with room for one more bit. */
const floatToUint64 = (value: number): bigint =>
  value >= 2 ** 64 ? 0n : value >= 2 ** 63 ? BigInt(value) : floatToInt64(value);

function unsigned(name: 'uint16' | 'uint32' | 'uint64', bits: DType): DType {
  const width = 8 * bits.itemsize;
  const numberOf = (raw: number | bigint): number =>
    typeof raw === 'bigint' ? Number(BigInt.asUintN(64, raw)) : raw < 0 ? raw + 2 ** width : raw;
  const encoding: Encoding = {
    bits,
    kernels:
      /^(bitwise_(and|or|xor)_cpu|isnan|sorting.*|unique|scatter_gather.*|random_(update_)?from_to.*|(floor|ceil|round|trunc)_.*)$/,
    prepare: wrapPrimitives,
    read: (raw) => (typeof raw === 'bigint' ? narrowInt64(BigInt.asUintN(64, raw)) : numberOf(raw)),
    write(value) {
      const whole = BigInt.asIntN(width, typeof value === 'bigint' ? value : floatToUint64(toNumber(value)));
      return bits === int64 ? whole : Number(whole);
    },
    decode(source, target) {
      if (bits === int64 && isIntegral(target)) return bitsOf(source);
      const numbers = mapped(bitsOf(source), float64, numberOf);
      // Through int64, a cast to a narrower integer wraps.
      return isIntegral(target) ? copyOf(numbers, int64) : numbers;
    },
    encode(source) {
      if (source.dtype.category <= Category.integer) return source;
      return bits === int64 ? mapped(packed(source, float64), int64, floatToUint64) : copyOf(source, int64);
    },
    promote(a, b) {
      const float = [a, b].find((one) => one.is_floating_point);
      if (float?.encoding) return float.encoding.promote(a, b);
      return float ?? refusePromotion('uint16, uint32, uint64 types', a, b);
    },
  };
  return new DType(name, Category.integer, bits.ArrayType, `UInt${width}`, `${name}_t`, encoding);
}

/** An 8-bit float with three bits of fraction, which reaches 448 and has no infinity. For storage only. */
export const float8_e4m3fn: DType = float8('float8_e4m3fn', new Float8(3, 0x7e, false));
/** An 8-bit float with two bits of fraction, which reaches 57344. For storage only. */
export const float8_e5m2: DType = float8('float8_e5m2', new Float8(2, 0x7b, true));
/** For storage only. */
export const uint16: DType = unsigned('uint16', int16);
/** For storage only. */
export const uint32: DType = unsigned('uint32', int32);
/** For storage only. */
export const uint64: DType = unsigned('uint64', int64);

/** Every dtype that a file may hold. */
export const FILE_DTYPES: readonly DType[] = [...DTYPES, float8_e4m3fn, float8_e5m2, uint16, uint32, uint64];
