// What traced code uses in place of Python's built-ins. Nothing is symbolic here, so they act on plain numbers.
import { Scalar, type ScalarLike, Tensor, childrenOf, toNumber, typeName } from '../core/index.js';

const numberOf = (value: ScalarLike | Tensor): number =>
  value instanceof Tensor ? Number(value.item()) : toNumber(value);

/** Python's `int(a)`. */
export const sym_int = (a: ScalarLike | Tensor): number => Math.trunc(numberOf(a)) + 0;

/** Python's `float(a)`. */
export const sym_float = (a: ScalarLike | Tensor): number => numberOf(a);

/** The larger of two numbers. */
export const sym_max = (a: ScalarLike, b: ScalarLike): number => Math.max(toNumber(a), toNumber(b));

/** The smaller of two numbers. */
export const sym_min = (a: ScalarLike, b: ScalarLike): number => Math.min(toNumber(a), toNumber(b));

/** Python's `not a`. */
export const sym_not = (a: ScalarLike | Tensor): boolean => numberOf(a) === 0;

/** The name of a value's type: `torch.FloatTensor` and the like for a tensor, and Python's word for anything else. */
export function typename(value: unknown): string {
  if (value instanceof Tensor) return value.type();
  if (value instanceof Scalar) return value.isComplex ? 'complex' : 'float';
  return Array.isArray(value) ? 'list' : childrenOf(value) ? 'dict' : typeName(value);
}
