/** What convolution and pooling share: a padded piece of an image in the heap, and tables of offsets into it. */
import { computeType } from '../../../at/core/dtype.js';
import type { PoolWindow } from '../../../at/core/primitives/network.js';
import { type Shape, numelOf } from '../../../at/core/shape.js';
import { contiguousStrides } from '../../../at/core/strides.js';
import { BLOCK, heapInts, wordsOf } from './heap.js';
import { fill } from './rearrange.js';
import { load } from './transfer.js';
import { type View, boxOf, dot, forEachIndex, tileOf } from './view.js';

/** The extent of image, padding included, that the windows at a box of `places` cover. */
export function reachOf({ kernel, stride, dilation }: PoolWindow, places: Shape): number[] {
  return places.map((count, d) => (count - 1) * stride[d] + (kernel[d] - 1) * dilation[d] + 1);
}

/** How many elements a single window spans. */
export const spanOfWindow = (window: PoolWindow): number =>
  numelOf(
    reachOf(
      window,
      window.kernel.map(() => 1),
    ),
  );

/** A tile of `sizes`, which end with the places, of up to `budget` elements. `copies` of what it reads fit in a region. */
export function tileOfPlaces(sizes: Shape, window: PoolWindow, copies: number, budget: number): number[] {
  const lead = sizes.length - window.kernel.length;
  const tile = tileOf(sizes, budget);
  const footprint = copies * numelOf(tile.slice(0, lead)) * numelOf(reachOf(window, tile.slice(lead)));
  return footprint <= BLOCK ? tile : tileOfPlaces(sizes, window, copies, numelOf(tile) / 2);
}

/**
 * Loads what the windows at a box of [batch, channels, …places] read from `image`, with `padding` around it,
 * unless that is null because it is there already. Returns its strides in the heap.
 */
export function loadWindows(
  at: number,
  image: View,
  window: PoolWindow,
  starts: Shape,
  box: Shape,
  padding: number | null,
): Shape {
  const sizes = [box[0], box[1], ...reachOf(window, box.slice(2))];
  const strides = contiguousStrides(sizes);
  const corner = starts.map((start, dim) =>
    dim < 2 ? start : start * window.stride[dim - 2] - window.padding[dim - 2],
  );
  const first = corner.map((start) => Math.max(start, 0));
  const inside = first.map((start, dim) => Math.max(0, Math.min(corner[dim] + sizes[dim], image.sizes[dim]) - start));
  if (padding !== null && numelOf(inside) < numelOf(sizes)) fill(at, numelOf(sizes), padding, computeType(image.dtype));
  const skipped = (dot(first, strides) - dot(corner, strides)) * wordsOf(image.dtype);
  if (numelOf(inside) > 0) load(at + skipped, boxOf(image, first, inside), strides);
  return strides;
}

/** The steps through an image of `strides` that one step along each spatial dimension makes, given its length. */
export const spatialSteps = (strides: Shape, lengths: Shape): number[] =>
  lengths.map((length, d) => length * strides[2 + d]);

/** Lists `index · steps` for every index of `sizes`, in row-major order. Zeros fill up the last panel. */
export function writeOffsets(table: number, sizes: Shape, steps: Shape): void {
  const offsets = heapInts;
  offsets[table] = 0;
  let count = 1;
  for (let dim = sizes.length - 1; dim >= 0; count *= sizes[dim--]) {
    const step = steps[dim];
    for (let i = table + count, end = table + count * sizes[dim]; i < end; i++) offsets[i] = offsets[i - count] + step;
  }
  offsets.fill(0, table + count, table + count + 16);
}

/** `origin + index · steps` for every index of `sizes`. */
export function positionsOf(sizes: Shape, steps: Shape, origin: number): Int32Array {
  const positions: number[] = [];
  forEachIndex(sizes, (index) => positions.push(origin + dot(index, steps)));
  return Int32Array.from(positions);
}
