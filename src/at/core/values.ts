import { type DType, float64, int32, int64 } from './dtype.js';
import { readElement, writeElement } from './elements.js';
import { isSameView, mayOverlap } from './overlap.js';
import { prims } from './primitives/index.js';
import { type Element, type ScalarLike, exactDTypeOf } from './scalar.js';
import { type Shape, numelOf } from './shape.js';
import { Storage } from './storage.js';
import { broadcastStrides, contiguousStrides, isContiguous, preservedStrides } from './strides.js';
import { Flag, Tensor, newTensor, viewOf } from './tensor.js';

/** A value whose type is known only when the program runs, as in Python: what any module returns, for instance. */
// oxlint-disable-next-line no-explicit-any -- The one place for it.
export type Dynamic = any;

// Tensor plumbing for the bodies of ops. None of it is recorded by autograd.

const NO_DIMS: Shape = [];

/** A 0-d tensor that holds a value. */
export function scalarTensor(value: ScalarLike, dtype: DType): Tensor {
  const array = new dtype.ArrayType(dtype.is_complex ? 2 : 1);
  writeElement(array, dtype, 0, value);
  return new Tensor(Storage.of(array, dtype), dtype, NO_DIMS, NO_DIMS, 0);
}

/** A Python number as an operand. */
export function wrapNumber(value: ScalarLike): Tensor {
  const tensor = scalarTensor(value, exactDTypeOf(value));
  tensor.flags = Flag.wrappedNumber;
  return tensor;
}

/** A copy, laid out like the original unless `strides` are given. It holds what a conjugate or negative view shows. */
export function copyOf(source: Tensor, dtype = source.dtype, strides = preservedStrides(source)): Tensor {
  if (source.flags & Flag.negative && dtype !== source.dtype) return copyOf(copyOf(source), dtype, strides);
  const out = newTensor(source.sizes, dtype, strides);
  prims.copy(out, source);
  applyFlags(out, source.flags);
  return out;
}

/** Conjugates or negates the stored elements, as the flags say. */
export function applyFlags(tensor: Tensor, flags: number): void {
  if (flags & Flag.conjugate && tensor.dtype.is_complex) prims.unary(tensor, 'conj_physical', tensor);
  if (flags & Flag.negative) prims.unary(tensor, 'neg', tensor);
}

/** The tensor itself where it has the dtype, or else a converted copy. */
export function castTo(tensor: Tensor, dtype: DType): Tensor {
  if (tensor.dtype === dtype) return tensor;
  return tensor.flags & Flag.wrappedNumber ? scalarTensor(firstElement(tensor), dtype) : copyOf(tensor, dtype);
}

/** An input that a write to `target` cannot disturb. */
export function safeFrom(target: Tensor, input: Tensor): Tensor {
  return mayOverlap(target, input) && !isSameView(target, input) ? copyOf(input) : input;
}

/** A view of a shape that the tensor is known to broadcast to. */
export function broadcastView(tensor: Tensor, sizes: Shape): Tensor {
  return viewOf(tensor, sizes, broadcastStrides(tensor, sizes));
}

export function firstElement(tensor: Tensor): Element {
  const plain = tensor.flags & (Flag.conjugate | Flag.negative) ? copyOf(tensor) : tensor;
  return readElement(plain.storage.read(plain.dtype), plain.dtype, plain.offset);
}

/** The tensor itself where it is contiguous and of the dtype, or else such a copy. */
export function packed(tensor: Tensor, dtype = tensor.dtype): Tensor {
  const isPlain = dtype === tensor.dtype && !(tensor.flags & (Flag.conjugate | Flag.negative));
  return isPlain && isContiguous(tensor) ? tensor : copyOf(tensor, dtype, contiguousStrides(tensor.sizes));
}

/** A real tensor's elements in row-major order. The array may be the tensor's own memory: do not write to it. */
export function numbersOf(tensor: Tensor): Float64Array {
  const { storage, offset, sizes } = packed(tensor, float64);
  return (storage.read(float64) as Float64Array).subarray(offset, offset + numelOf(sizes));
}

/** `numbersOf` for a check of the values, which a meta tensor passes for want of any. */
export const numbersToCheck = (tensor: Tensor): Float64Array =>
  tensor.storage.isMeta ? new Float64Array(0) : numbersOf(tensor);

/** A contiguous tensor of `dtype` from row-major values. */
export function fromNumbers(values: ArrayLike<number>, sizes: Shape, dtype: DType): Tensor {
  const [array, own] = values instanceof Int32Array ? [values.slice(), int32] : [new Float64Array(values), float64];
  return castTo(new Tensor(Storage.of(array, own), own, sizes, contiguousStrides(sizes), 0), dtype);
}

/** The int64 positions `0` to `count - 1`. */
export function iota(count: number): Tensor {
  const out = newTensor([count], int64);
  prims.iota(out, 0, 1);
  return out;
}
