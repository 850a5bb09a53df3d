const scratch = new DataView(new ArrayBuffer(4));

// The float16 conversions sit in inner loops, where a general library's take a microsecond each.

export function float16ToNumber(bits: number): number {
  const size = bits & 0x7fff;
  // Read as a float32, the same fields are too small by the difference between the exponents' biases.
  scratch.setInt32(0, ((bits & 0x8000) << 16) | (size << 13) | (size >= 0x7c00 ? 0x7f800000 : 0));
  return scratch.getFloat32(0) * 2 ** 112;
}

/** Rounds through float32, as PyTorch does. */
export function numberToFloat16(value: number): number {
  if (Number.isNaN(value)) return 0x7e00;
  scratch.setFloat32(0, value);
  const sign = scratch.getUint16(0) & 0x8000;
  const size = scratch.getInt32(0) & 0x7fffffff;
  // Below 2^-14 the spacing is 2^-24, as it is for a float32 just above one half.
  if (size < 0x38800000) return sign | ((Math.fround(Math.abs(Math.fround(value)) + 0.5) - 0.5) * 2 ** 24);
  return sign | Math.min((size - (112 << 23) + 0xfff + ((size >> 13) & 1)) >> 13, 0x7c00);
}

export function bfloat16ToNumber(bits: number): number {
  scratch.setUint32(0, bits << 16);
  return scratch.getFloat32(0);
}

/** Keeps the top half of the float32, rounding to the nearest even. */
export function numberToBFloat16(value: number): number {
  if (Number.isNaN(value)) return 0x7fc0;
  scratch.setFloat32(0, value);
  const bits = scratch.getUint32(0);
  return (bits + 0x7fff + ((bits >>> 16) & 1)) >>> 16;
}
