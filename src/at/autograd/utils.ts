import { type Tensor, sameShape } from '../core/index.js';

type SizeCheck = boolean | { check_same_size?: boolean };

const isUnchanged = (tensor: Tensor, size: readonly number[], check: SizeCheck): boolean =>
  (typeof check === 'object' ? (check.check_same_size ?? true) : check) && sameShape(tensor.sizes, size);

/** The tensor itself if the check is on and it has that size, and otherwise a contiguous view of that size. */
export function maybe_view(tensor: Tensor, size: readonly number[], check_same_size: SizeCheck = true): Tensor {
  return isUnchanged(tensor, size, check_same_size) ? tensor : tensor.contiguous().view(size);
}

/** The tensor itself if the check is on and it has that size, and otherwise summed back to the size it was expanded from. */
export function maybe_unexpand(tensor: Tensor, old_size: readonly number[], check_same_size: SizeCheck = true): Tensor {
  return isUnchanged(tensor, old_size, check_same_size) ? tensor : tensor.sum_to_size(old_size);
}
