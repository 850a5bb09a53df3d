import type { Shape } from '../../../at/core/shape.js';
import type { Geometry } from '../../../at/core/strides.js';
import type { Tensor } from '../../../at/core/tensor.js';

/** Strided float32 or bool elements outside the heap. */
export interface View extends Geometry {
  readonly data: Float32Array | Uint8Array;
}

export function reading({ storage, dtype, sizes, strides, offset }: Tensor): View {
  return { data: storage.read(dtype) as View['data'], sizes, strides, offset };
}

export function writing({ storage, dtype, sizes, strides, offset }: Tensor): View {
  return { data: storage.write(dtype) as View['data'], sizes, strides, offset };
}

export function restrided({ data }: View, sizes: Shape, strides: Shape, offset: number): View {
  return { data, sizes, strides, offset };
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
