import { type Shape, type Tensor, newTensor, prims, range, viewOf, wrapDims } from '../../core/index.js';

/** The sorted dimensions that a reduction runs over. None named means all. */
export function reducedDims(dims: Shape | null, rank: number): number[] {
  if (dims === null || dims.length === 0) return range(rank);
  const wrapped = wrapDims(dims, rank);
  return rank === 0 ? [] : wrapped.sort((a, b) => a - b);
}

export function keptSizes(sizes: Shape, dims: Shape): number[] {
  return sizes.map((size, dim) => (dims.includes(dim) ? 1 : size));
}

/** A reduction's result without the dimensions that it ran over, unless they are to be kept. */
export function dropDims(result: Tensor, dims: Shape, keepdim: boolean): Tensor {
  const isLeft = (_: number, dim: number): boolean => !dims.includes(dim);
  return keepdim ? result : viewOf(result, result.sizes.filter(isLeft), result.strides.filter(isLeft));
}

export function reduce(op: 'sum' | 'prod' | 'max' | 'min', input: Tensor, dims: Shape, keepdim: boolean): Tensor {
  const out = newTensor(keptSizes(input.sizes, dims), input.dtype);
  prims.reduce(out, op, input, dims);
  return dropDims(out, dims, keepdim);
}

/** A reduction's result or gradient in a shape that broadcasts against the input. */
export function restoreDims(reduced: Tensor, sizes: Shape, dims: Shape | null): Tensor {
  return reduced.reshape(keptSizes(sizes, reducedDims(dims, sizes.length)));
}
