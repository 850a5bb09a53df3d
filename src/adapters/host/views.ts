// Unchecked views, for primitives that are built from other primitives.
import { type Shape, range } from '../../at/core/shape.js';
import { type Geometry, contiguousStrides } from '../../at/core/strides.js';
import { type Tensor, permuted, viewOf } from '../../at/core/tensor.js';

export function narrowed(tensor: Tensor, dim: number, start: number, length: number): Tensor {
  return viewOf(tensor, tensor.sizes.with(dim, length), tensor.strides, tensor.offset + start * tensor.strides[dim]);
}

/** The box of shape `sizes` that starts at `corner`. */
export function boxOf(tensor: Tensor, corner: Shape, sizes: Shape): Tensor {
  const offset = corner.reduce((sum, start, dim) => sum + start * tensor.strides[dim], tensor.offset);
  return viewOf(tensor, sizes, tensor.strides, offset);
}

/** Moves `dim` to the end. A 0-d tensor counts as 1-d. */
export function withLast(tensor: Tensor, dim: number): Tensor {
  if (tensor.sizes.length === 0) return viewOf(tensor, [1], [1]);
  return permuted(tensor, [...range(tensor.sizes.length).toSpliced(dim, 1), dim]);
}

export function transposed(matrices: Tensor): Tensor {
  return withLast(matrices, matrices.sizes.length - 2);
}

/** A contiguous tensor in another shape. */
export function reshaped(tensor: Tensor, sizes: Shape): Tensor {
  return viewOf(tensor, sizes, contiguousStrides(sizes));
}

/** The real (0) or imaginary (1) parts of a complex tensor. */
export function partOf(tensor: Tensor, part: 0 | 1): Tensor {
  const strides = tensor.strides.map((stride) => 2 * stride);
  return viewOf(tensor, tensor.sizes, strides, 2 * tensor.offset + part, tensor.dtype.to_real());
}

/** A complex tensor as real numbers, with a last dimension for the two parts. */
export function asReal(tensor: Tensor): Tensor {
  const { sizes, strides, offset, dtype } = partOf(tensor, 0);
  return viewOf(tensor, [...sizes, 2], [...strides, 1], offset, dtype);
}

/** Where the elements lie when read backwards along `dims`. No tensor has such negative strides. */
export function flipped({ sizes, strides: forwards, offset }: Geometry, dims: Shape): Geometry {
  const strides = forwards.map((stride, dim) => (dims.includes(dim) ? 0 - stride : stride));
  return {
    sizes,
    strides,
    offset: strides.reduce((sum, stride, dim) => sum - Math.min(stride, 0) * (sizes[dim] - 1), offset),
  };
}
