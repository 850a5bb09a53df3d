// What differs from the real formulas for integers of up to 32 bits. A result wraps around when it is stored.

export const mul = (a: number, b: number): number => Math.imul(a, b);
export const div_trunc = (a: number, b: number): number => Math.trunc(a / b);
export const bitwise_not = (x: number): number => ~x;
export const bitwise_and = (a: number, b: number): number => a & b;
export const bitwise_or = (a: number, b: number): number => a | b;
export const bitwise_xor = (a: number, b: number): number => a ^ b;
export const bitwise_left_shift = (a: number, b: number): number => (b < 0 || b > 31 ? 0 : a << b);
export const bitwise_right_shift = (a: number, b: number): number => a >> (b < 0 || b > 31 ? 31 : b);
export const gcd = (a: number, b: number): number => (b === 0 ? Math.abs(a) : gcd(b, a % b));

export function pow(base: number, exponent: number): number {
  if (exponent < 0) return Math.abs(base) === 1 ? base ** exponent : 0;
  let result = 1;
  for (let bits = exponent, square = base; bits > 0; bits >>= 1, square = Math.imul(square, square)) {
    if (bits & 1) result = Math.imul(result, square);
  }
  return result;
}
