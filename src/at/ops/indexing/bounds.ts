import { type DTypeSet, type Tensor, check, int32, int64, numbersToCheck, withoutRepeats } from '../../core/index.js';

export const isIndexType: DTypeSet = (dtype) => dtype === int64 || dtype === int32;

/** The first element of `index`, in row-major order, that is not in `[low, high)`. Reads the tensor on the host. */
export function firstOutside(index: Tensor, low: number, high: number): number | undefined {
  const values = numbersToCheck(withoutRepeats(index));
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
