// The primitives on int64. Wrapping explicitly lets the engine use machine words instead of allocating bigints.

export const neg = (x: bigint): bigint => BigInt.asIntN(64, -x);
export const abs = (x: bigint): bigint => (x < 0n ? neg(x) : x);
export const sign = (x: bigint): bigint => (x > 0n ? 1n : x < 0n ? -1n : 0n);
export const relu = (x: bigint): bigint => (x < 0n ? 0n : x);
export const bitwise_not = (x: bigint): bigint => ~x;

export const add = (a: bigint, b: bigint): bigint => BigInt.asIntN(64, a + b);
export const sub = (a: bigint, b: bigint): bigint => BigInt.asIntN(64, a - b);
export const mul = (a: bigint, b: bigint): bigint => BigInt.asIntN(64, a * b);
export const div_trunc = (a: bigint, b: bigint): bigint => BigInt.asIntN(64, a / b);
export const fmod = (a: bigint, b: bigint): bigint => BigInt.asIntN(64, a % b);
export const bitwise_and = (a: bigint, b: bigint): bigint => BigInt.asIntN(64, a & b);
export const bitwise_or = (a: bigint, b: bigint): bigint => BigInt.asIntN(64, a | b);
export const bitwise_xor = (a: bigint, b: bigint): bigint => BigInt.asIntN(64, a ^ b);
export const bitwise_left_shift = (a: bigint, b: bigint): bigint => (b < 0n || b > 63n ? 0n : a << b);
export const bitwise_right_shift = (a: bigint, b: bigint): bigint => a >> (b < 0n || b > 63n ? 63n : b);
export const maximum = (a: bigint, b: bigint): bigint => (a > b ? a : b);
export const minimum = (a: bigint, b: bigint): bigint => (a < b ? a : b);
export const div_floor = (a: bigint, b: bigint): bigint => (a - remainder(a, b)) / b;
export const gcd = (a: bigint, b: bigint): bigint => (b === 0n ? abs(a) : gcd(b, a % b));
export const relu_backward = (grad: bigint, x: bigint): bigint => (x <= 0n ? 0n : grad);
export const clamp = (x: bigint, low: bigint, high: bigint): bigint => minimum(maximum(x, low), high);

export function remainder(a: bigint, b: bigint): bigint {
  const rest = fmod(a, b);
  return rest !== 0n && rest < 0n !== b < 0n ? rest + b : rest;
}

export function pow(base: bigint, exponent: bigint): bigint {
  if (exponent < 0n) return abs(base) === 1n ? base ** (exponent & 1n) : 0n;
  let result = 1n;
  for (let bits = exponent, square = base; bits > 0n; bits >>= 1n, square = mul(square, square)) {
    if (bits & 1n) result = mul(result, square);
  }
  return result;
}

export const eq = (a: bigint, b: bigint): boolean => a === b;
export const ne = (a: bigint, b: bigint): boolean => a !== b;
export const lt = (a: bigint, b: bigint): boolean => a < b;
export const le = (a: bigint, b: bigint): boolean => a <= b;
export const gt = (a: bigint, b: bigint): boolean => a > b;
export const ge = (a: bigint, b: bigint): boolean => a >= b;
