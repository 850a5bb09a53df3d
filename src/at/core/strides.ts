import { type MemoryFormat, channels_last, channels_last_3d, contiguous_format } from './constants.js';
import { check } from './errors.js';
import { type Shape, numelOf, range } from './shape.js';

/** Where a tensor's elements lie in its storage, in elements. */
export interface Geometry {
  readonly sizes: Shape;
  readonly strides: Shape;
  readonly offset: number;
}

export function contiguousStrides(sizes: Shape): number[] {
  const strides = sizes.slice();
  for (let dim = sizes.length - 1, stride = 1; dim >= 0; dim--) {
    strides[dim] = stride;
    stride *= sizes[dim] || 1;
  }
  return strides;
}

/** Dense strides for dimensions listed from the fastest to the slowest. */
function stridesInOrder(sizes: Shape, order: Shape): number[] {
  const strides = sizes.slice();
  let stride = 1;
  for (const dim of order) {
    strides[dim] = stride;
    stride *= sizes[dim] || 1;
  }
  return strides;
}

export function stridesInFormat(sizes: Shape, format: MemoryFormat): number[] {
  if (format !== channels_last && format !== channels_last_3d) return contiguousStrides(sizes);
  const rank = format === channels_last ? 4 : 5;
  check(sizes.length === rank, () => `required rank ${rank} tensor to use ${format.name} format`);
  return stridesInOrder(sizes, rank === 4 ? [1, 3, 2, 0] : [1, 4, 3, 2, 0]);
}

export function isContiguous({ sizes, strides }: Geometry): boolean {
  for (let dim = sizes.length - 1, expected = 1; dim >= 0; dim--) {
    if (sizes[dim] !== 1 && strides[dim] !== expected) return numelOf(sizes) === 0;
    expected *= sizes[dim];
  }
  return true;
}

export function isContiguousIn(geometry: Geometry, format: MemoryFormat): boolean {
  if (format !== channels_last && format !== channels_last_3d) return isContiguous(geometry);
  const { sizes, strides } = geometry;
  if (sizes.length !== (format === channels_last ? 4 : 5)) return false;
  return stridesInFormat(sizes, format).every((stride, dim) => sizes[dim] === 1 || strides[dim] === stride);
}

/** The memory format that the order of the strides resembles, gaps or not. An ambiguous order counts as contiguous. */
export function suggestedFormat({ sizes, strides }: Geometry): MemoryFormat {
  const rank = sizes.length;
  if ((rank !== 4 && rank !== 5) || strides[1] === 0) return contiguous_format;
  let least = strides[1];
  for (const dim of rank === 4 ? [1, 3, 2, 0] : [1, 4, 3, 2, 0]) {
    if (sizes[dim] === 0 || strides[dim] < least || (dim === 0 && least === strides[1])) return contiguous_format;
    least = strides[dim] * sizes[dim];
  }
  return rank === 4 ? channels_last : channels_last_3d;
}

/** Whether the elements fill a block of memory, in any order of dimensions, without gaps or repeats. */
export function isDense(geometry: Geometry): boolean {
  if (isContiguous(geometry)) return true;
  const { sizes, strides } = geometry;
  let expected = 1;
  for (const dim of range(sizes.length).sort((a, b) => strides[a] - strides[b])) {
    if (sizes[dim] === 1) continue;
    if (strides[dim] !== expected) return false;
    expected *= sizes[dim];
  }
  return true;
}

/** The strides with which an operand reads as a tensor of the larger shape `target`. */
export function broadcastStrides({ sizes, strides }: Geometry, target: Shape): number[] {
  const lead = target.length - sizes.length;
  return target.map((size, dim) => (dim < lead || sizes[dim - lead] !== size ? 0 : strides[dim - lead]));
}

/**
 * Dense strides for a result that keeps its operands' order of dimensions.
 * The first operand with an opinion on a pair of dimensions decides; a broadcast dimension has none.
 */
export function stridesFollowing(sizes: Shape, operands: readonly Geometry[]): number[] {
  if (sizes.length < 2 || operands.every(isContiguous)) return contiguousStrides(sizes);
  const allStrides = operands.map((operand) => broadcastStrides(operand, sizes));
  const compare = (first: number, second: number): number => {
    for (const strides of allStrides) {
      if (strides[first] === 0 || strides[second] === 0) continue;
      if (strides[first] !== strides[second]) return strides[first] - strides[second];
      if (sizes[first] > sizes[second]) return 1;
    }
    return 0;
  };
  // The comparison is not transitive, so only an insertion sort gives PyTorch's order.
  const order = range(sizes.length).reverse();
  for (let next = 1; next < order.length; next++) {
    for (let moving = next, other = next - 1; other >= 0; other--) {
      const verdict = compare(order[other], order[moving]);
      if (verdict < 0) break;
      if (verdict === 0) continue;
      [order[other], order[moving]] = [order[moving], order[other]];
      moving = other;
    }
  }
  return stridesInOrder(sizes, order);
}

/** The strides that `preserve_format` gives a copy. */
export function preservedStrides(geometry: Geometry): Shape {
  return isDense(geometry) ? geometry.strides : stridesFollowing(geometry.sizes, [geometry]);
}

/** The strides with which the same memory reads as the shape `target`, or null where that takes a copy. */
export function viewStrides({ sizes, strides }: Geometry, target: Shape): Shape | null {
  if (sizes.length === 0) return target.map(() => 1);
  if (numelOf(sizes) === 0) return String(sizes) === String(target) ? strides : contiguousStrides(target);
  const result = target.slice();
  let next = target.length - 1;
  let runStride = strides[sizes.length - 1];
  let runSize = 1;
  // Each run of dimensions that is contiguous within itself must be covered exactly by new dimensions.
  for (let dim = sizes.length - 1; dim >= 0; dim--) {
    runSize *= sizes[dim];
    if (dim > 0 && (sizes[dim - 1] === 1 || strides[dim - 1] === runSize * runStride)) continue;
    let covered = 1;
    for (; next >= 0 && (covered < runSize || target[next] === 1); next--) {
      result[next] = covered * runStride;
      covered *= target[next];
    }
    if (covered !== runSize) return null;
    if (dim > 0) runStride = strides[dim - 1];
    runSize = 1;
  }
  return next < 0 ? result : null;
}

/** How many elements of storage lie from the first element to the last, both included. */
export function spanOf(sizes: Shape, strides: Shape): number {
  let span = 1;
  for (let dim = 0; dim < sizes.length; dim++) {
    if (sizes[dim] === 0) return 0;
    span += (sizes[dim] - 1) * strides[dim];
  }
  return span;
}
