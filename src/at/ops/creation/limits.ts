import {
  DType,
  type DTypeName,
  checkType,
  get_default_dtype,
  isFloatingOrComplex,
  isIntegral,
  largestFloat,
  narrowInt64,
} from '../../core/index.js';

/** The limits of a floating dtype. */
export interface FloatInfo {
  readonly dtype: DTypeName;
  readonly bits: number;
  /** The step from 1 to the next number. */
  readonly eps: number;
  readonly max: number;
  readonly min: number;
  readonly smallest_normal: number;
  /** Another name for `smallest_normal`. */
  readonly tiny: number;
  /** The smallest power of ten whose digit is always kept. */
  readonly resolution: number;
}

/** The limits of an integer dtype. Those of int64 are bigints. */
export interface IntInfo {
  readonly dtype: DTypeName;
  readonly bits: number;
  readonly max: number | bigint;
  readonly min: number | bigint;
}

const EXPONENT_BITS: Partial<Record<DTypeName, number>> = { float8_e4m3fn: 4, float8_e5m2: 5, float16: 5, float64: 11 };

/** The limits of a floating dtype, or of a complex one's parts. */
export function finfo(type: DType = get_default_dtype()): FloatInfo {
  checkType(type instanceof DType, "finfo(): argument 'type' (position 1) must be torch.dtype");
  checkType(
    isFloatingOrComplex(type),
    "torch.finfo() requires a floating point input type. Use torch.iinfo to handle 'torch.finfo'",
  );
  const { name, itemsize } = type.to_real();
  const bits = 8 * itemsize;
  const exponentBits = EXPONENT_BITS[name] ?? 8;
  const fractionBits = bits - 1 - exponentBits;
  const bias = 2 ** (exponentBits - 1) - 1;
  const eps = 1 / 2 ** fractionBits;
  const [max, tiny] = [largestFloat(type), 2 / 2 ** bias];
  const resolution = 1 / 10 ** Math.floor(fractionBits * Math.log10(2));
  return { dtype: name, bits, eps, max, min: -max, smallest_normal: tiny, tiny, resolution };
}

/** The limits of an integer dtype. */
export function iinfo(type: DType): IntInfo {
  checkType(type instanceof DType, "iinfo(): argument 'type' (position 1) must be torch.dtype");
  checkType(type.name !== 'bool', 'torch.bool is not supported by torch.iinfo');
  checkType(isIntegral(type), "torch.iinfo() requires an integer input type. Use torch.finfo to handle 'torch.iinfo'");
  const bits = 8 * type.itemsize;
  const limit = 1n << BigInt(bits - Number(type.is_signed));
  return { dtype: type.name, bits, max: narrowInt64(limit - 1n), min: type.is_signed ? narrowInt64(-limit) : 0 };
}
