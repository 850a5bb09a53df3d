import { Category, type DType, bool, float32, get_default_dtype, int16, int8, uint8 } from './dtype.js';
import { check } from './errors.js';
import { defaultDTypeOf } from './scalar.js';
import { Flag, type Tensor } from './tensor.js';

/** The smallest dtype of the wider category that holds both. */
export function promoteTypes(a: DType, b: DType): DType {
  if (a === b) return a;
  const encoding = a.encoding ?? b.encoding;
  if (encoding) return encoding.promote(a, b);
  const [low, high] =
    a.category < b.category || (a.category === b.category && a.itemsize < b.itemsize) ? [a, b] : [b, a];
  if (high.is_complex && low.is_floating_point) return promoteTypes(high, low.to_complex());
  if (low.category !== high.category || low.itemsize !== high.itemsize) return high;
  return a === uint8 || a === int8 ? int16 : float32;
}

/** Joins two ranks of operand. The weaker counts only where its category is wider. */
function joinRanks(stronger: DType | null, weaker: DType | null): DType | null {
  if (stronger === null || weaker === null) return stronger ?? weaker;
  if (weaker.category <= stronger.category) return stronger;
  return weaker.is_complex && stronger.is_floating_point ? stronger.to_complex() : weaker;
}

/** PyTorch's promotion: tensors with dimensions outrank 0-d ones, which outrank Python numbers. */
export function resultType(operands: readonly Tensor[]): DType {
  let dimensioned: DType | null = null;
  let zeroDim: DType | null = null;
  let numbers: DType | null = null;
  for (const { dtype, sizes, flags } of operands) {
    if (sizes.length > 0) dimensioned = promoteTypes(dimensioned ?? dtype, dtype);
    else if (flags & Flag.wrappedNumber) numbers = promoteTypes(numbers ?? bool, defaultDTypeOf(dtype.category));
    else zeroDim = promoteTypes(zeroDim ?? dtype, dtype);
  }
  return joinRanks(dimensioned, joinRanks(zeroDim, numbers)) ?? get_default_dtype();
}

/** The dtype of an op that always gives floats: integers and bools become the default float. */
export function floatingType(dtype: DType): DType {
  return dtype.category >= Category.floating ? dtype : get_default_dtype();
}

export function canCast(from: DType, to: DType): boolean {
  return from.category <= to.category;
}

export function checkCanCast(from: DType, to: DType): void {
  check(
    canCast(from, to),
    () => `result type ${from.scalarName} can't be cast to the desired output type ${to.scalarName}`,
  );
}
