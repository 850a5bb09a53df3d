import { type DType, type NumberArray } from '../../../at/core/dtype.js';
import { type Shape, numelOf, range } from '../../../at/core/shape.js';
import { type Geometry, isDense } from '../../../at/core/strides.js';
import type { Tensor } from '../../../at/core/tensor.js';
import { allocateReusable } from './spare-arrays.js';

/** Strided elements of a real dtype, outside the heap. */
export interface View extends Geometry {
  /** Typed as numbers for short. It may be a `BigInt64Array`, which is only ever copied. */
  readonly data: NumberArray;
  readonly dtype: DType;
}

export function reading({ storage, dtype, sizes, strides, offset }: Tensor): View {
  return { data: storage.read(dtype) as View['data'], dtype, sizes, strides, offset };
}

/** For a kernel that writes every element of the tensor, and has already taken hold of its inputs. */
export function writing(tensor: Tensor): View {
  const { storage, dtype, sizes } = tensor;
  if (storage.isBlank && storage.nbytes === numelOf(sizes) * dtype.itemsize && isDense(tensor))
    allocateReusable(storage);
  return updating(tensor);
}

/** For a kernel that changes what is there. */
export function updating({ storage, dtype, sizes, strides, offset }: Tensor): View {
  return { data: storage.write(dtype) as View['data'], dtype, sizes, strides, offset };
}

export function restrided({ data, dtype }: View, sizes: Shape, strides: Shape, offset: number): View {
  return { data, dtype, sizes, strides, offset };
}

export function permuted(view: View, order: Shape): View {
  return restrided(view, pick(view.sizes, order), pick(view.strides, order), view.offset);
}

export function pick(values: Shape, dims: Shape): number[] {
  return dims.map((dim) => values[dim]);
}

export function dot(index: Shape, strides: Shape): number {
  let sum = 0;
  for (let dim = 0; dim < index.length; dim++) sum += index[dim] * strides[dim];
  return sum;
}

/** The box of `sizes` whose first element is at `starts`. */
export function boxOf(view: View, starts: Shape, sizes: Shape): View {
  return restrided(view, sizes, view.strides, view.offset + dot(starts, view.strides));
}

/** The largest box within `sizes` of at most `budget` elements. Later dimensions are kept whole first. */
export function tileOf(sizes: Shape, budget: number): number[] {
  const tile = sizes.slice();
  for (let dim = sizes.length - 1, left = budget; dim >= 0; dim--) {
    tile[dim] = Math.max(1, Math.min(sizes[dim], Math.floor(left)));
    left /= tile[dim];
  }
  return tile;
}

/** Covers `sizes` with boxes no larger than `tile`, in row-major order. The arrays passed to `visit` are reused. */
export function forEachBox(sizes: Shape, tile: Shape, visit: (starts: Shape, extents: Shape) => void): void {
  const starts = sizes.map(() => 0);
  const extents = sizes.map((size, dim) => Math.min(size, tile[dim]));
  for (let dim = 0; dim >= 0; ) {
    visit(starts, extents);
    for (dim = sizes.length - 1; dim >= 0; dim--) {
      starts[dim] = starts[dim] + tile[dim] < sizes[dim] ? starts[dim] + tile[dim] : 0;
      extents[dim] = Math.min(tile[dim], sizes[dim] - starts[dim]);
      if (starts[dim] > 0) break;
    }
  }
}

/** Visits every index of `sizes`, none of which is 0. */
export function forEachIndex(sizes: Shape, visit: (index: Shape) => void): void {
  forEachBox(sizes, tileOf(sizes, 1), visit);
}

/** Dimensions from the slowest in memory to the fastest. Repeated and single ones count as slowest. */
export function memoryOrder({ sizes, strides }: Geometry): number[] {
  const step = (dim: number): number => (sizes[dim] > 1 && strides[dim]) || Number.MAX_SAFE_INTEGER;
  return range(sizes.length).sort((a, b) => step(b) - step(a));
}

/** How many elements pass through the heap at a time when each is used once. */
export const CHUNK = 2 ** 16;
/** The same for operands of these dtypes, which should stay in the cache together. */
export const chunkOf = (dtypes: readonly DType[]): number => CHUNK / (dtypes[0].itemsize > 4 ? 4 : 2);
/** From this length on, the cost of starting a copy no longer shows. */
export const LONG_RUN = 512;

/** Whether its runs in memory lie along another dimension than the last. */
export const isCrossed = (view: Geometry): boolean =>
  (view.strides.at(-1) ?? 0) > 1 && memoryOrder(view).at(-1) !== view.sizes.length - 1;

/** A tile of a row-major result that each source can also supply in long runs, should it be laid out otherwise. */
export function tileFor(sizes: Shape, sources: readonly Geometry[], chunk = CHUNK): number[] {
  const last = sizes.length - 1;
  const crossed = sources.find(isCrossed);
  if (crossed === undefined) return tileOf(sizes, chunk);
  const order = memoryOrder(crossed);
  const holding = (sourceRun: number, resultRun: number): number[] => {
    const theirs = tileOf(pick(sizes, order), sourceRun);
    return tileOf(sizes, resultRun).map((size, dim) => Math.max(size, theirs[order.indexOf(dim)]));
  };
  const budget = Math.max(chunk, numelOf(holding(LONG_RUN, LONG_RUN)));
  // Each run that is read starts by waiting on memory, so short ones cost more there.
  const tile = holding(4 * LONG_RUN, LONG_RUN / 4);
  for (let dim = last; dim >= 0; dim--) {
    tile[dim] = Math.min(sizes[dim], tile[dim] * Math.max(1, Math.floor(budget / numelOf(tile))));
  }
  return tile;
}
