import { check } from './errors.js';
import { numelOf, sameShape } from './shape.js';
import { isDense, spanOf } from './strides.js';
import { type Tensor, viewOf } from './tensor.js';

/** Whether several elements are certainly one memory location, as after `expand`. */
export function hasInternalOverlap(tensor: Tensor): boolean {
  const { sizes, strides } = tensor;
  for (let dim = 0; dim < sizes.length; dim++) {
    if (strides[dim] === 0 && sizes[dim] > 1) return numelOf(sizes) > 0;
  }
  return false;
}

/** Each memory location of a tensor once: a dimension that was expanded gets size 1. */
export function withoutRepeats(tensor: Tensor): Tensor {
  if (!hasInternalOverlap(tensor)) return tensor;
  const { sizes, strides } = tensor;
  return viewOf(
    tensor,
    sizes.map((size, dim) => (strides[dim] === 0 ? 1 : size)),
    strides,
  );
}

function byteRange({ sizes, strides, offset, dtype }: Tensor): [number, number] {
  return [offset * dtype.itemsize, (offset + spanOf(sizes, strides)) * dtype.itemsize];
}

/** Whether the stretches of memory that two tensors span meet. */
export function mayOverlap(a: Tensor, b: Tensor): boolean {
  if (a.storage !== b.storage) return false;
  const [startA, endA] = byteRange(a);
  const [startB, endB] = byteRange(b);
  return Math.max(startA, startB) < Math.min(endA, endB);
}

export function isSameView(a: Tensor, b: Tensor): boolean {
  return (
    a.storage === b.storage &&
    a.offset === b.offset &&
    a.dtype.itemsize === b.dtype.itemsize &&
    sameShape(a.sizes, b.sizes) &&
    sameShape(a.strides, b.strides)
  );
}

/** PyTorch judges only dense tensors, and lets the rest through. */
function certainlyOverlap(a: Tensor, b: Tensor): boolean {
  return a !== b && mayOverlap(a, b) && isDense(a) && isDense(b);
}

const SHARED_WITH_INPUT =
  'unsupported operation: some elements of the input tensor and the written-to tensor refer to a single memory ' +
  'location. Please clone() the tensor before performing the operation.';

export function checkNoInternalOverlap(target: Tensor): void {
  check(
    !hasInternalOverlap(target),
    'unsupported operation: more than one element of the written-to tensor refers to a single memory location. ' +
      'Please clone() the tensor before performing the operation.',
  );
}

/** For ops that may read and write the same element. */
export function checkNoPartialOverlap(target: Tensor, input: Tensor): void {
  if (!certainlyOverlap(target, input)) return;
  check(
    String(byteRange(target)) === String(byteRange(input)) && sameShape(target.strides, input.strides),
    SHARED_WITH_INPUT,
  );
}

export function checkNoOverlap(target: Tensor, input: Tensor): void {
  check(target !== input && !certainlyOverlap(target, input), SHARED_WITH_INPUT);
}
