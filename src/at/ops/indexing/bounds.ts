import {
  type DTypeSet,
  type Tensor,
  check,
  int32,
  int64,
  numbersToCheck,
  packed,
  withoutRepeats,
} from '../../core/index.js';

export const isIndexType: DTypeSet = (dtype) => dtype === int64 || dtype === int32;

/** Whether int64 indices all lie in `[0, high)`, found without converting them. */
function areAllBelow(high: number, index: Tensor): boolean {
  const { storage, offset } = packed(index);
  const words = storage.read(int32) as Int32Array;
  const last = (Math.min(high, 2 ** 31) - 1) | 0;
  let [signs, upperWords] = [0, 0];
  for (let i = 2 * offset, end = i + 2 * index.numel(); i < end; i += 2) {
    signs |= words[i] | ((last - words[i]) | 0);
    upperWords |= words[i + 1];
  }
  return signs >= 0 && upperWords === 0;
}

/** The first element of `index`, in row-major order, that is not in `[low, high)`. Reads the tensor on the host. */
export function firstOutside(index: Tensor, low: number, high: number): number | undefined {
  const distinct = withoutRepeats(index);
  if (index.dtype === int64 && low <= 0 && !index.storage.isMeta && areAllBelow(high, distinct)) return undefined;
  const values = numbersToCheck(distinct);
  for (let i = 0; i < values.length; i++) if (values[i] < low || values[i] >= high) return values[i];
  return undefined;
}

/** Throws unless every element of `index` is in `[low, high)`. `raise` is the check of the error's class. */
export function checkBounds(
  index: Tensor,
  low: number,
  high: number,
  message: (outside: number) => string,
  raise: (condition: unknown, message: string) => void = check,
): void {
  const outside = firstOutside(index, low, high);
  if (outside !== undefined) raise(false, message(outside));
}

/** The commonest wording of a failed bounds check. */
export function outOfBounds(dim: number, size: number): (outside: number) => string {
  return (outside) => `index ${outside} is out of bounds for dimension ${dim} with size ${size}`;
}
