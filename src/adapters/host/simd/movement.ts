/** Copies, casts, flips, padding and joining, for every dtype. */
import type { ScalarLike } from '../../../at/core/scalar.js';
import { type Shape, numelOf } from '../../../at/core/shape.js';
import { contiguousStrides } from '../../../at/core/strides.js';
import type { Tensor } from '../../../at/core/tensor.js';
import { flipped } from '../views.js';
import { broadcastTo, loading, mapViews } from './blocks.js';
import { FIRST } from './heap.js';
import { fill, merged } from './rearrange.js';
import { copyRuns, load, store } from './transfer.js';
import {
  LONG_RUN,
  type View,
  boxOf,
  chunkOf,
  dot,
  forEachBox,
  memoryOrder,
  permuted,
  pick,
  reading,
  restrided,
  tileOf,
  writing,
} from './view.js';

function copyView(target: View, source: View): void {
  const axes = merged(
    target.sizes.map((size, dim) => ({ size, from: source.strides[dim], to: target.strides[dim] })),
    'to',
  );
  // Where both sides run through memory together, the heap is a detour, unless it can join short runs into long ones.
  const [run, ...outer] = axes;
  const joins = run.size < LONG_RUN / 4 && outer[0]?.to === run.size && outer.some(({ from }) => from < 4 * run.size);
  if (run.from === 1 && run.to === 1 && !joins && target.dtype === source.dtype)
    copyRuns(target.dtype, target.data, target.offset, source.data, source.offset, axes);
  else mapViews(target, loading(source.dtype.itemsize < target.dtype.itemsize ? source.dtype : target.dtype), [source]);
}

/** Takes real dtypes. */
export function copy(out: Tensor, source: Tensor): void {
  const view = broadcastTo(out.sizes, source);
  copyView(writing(out), view);
}

export function flip(out: Tensor, input: Tensor, dims: Shape): void {
  const { sizes, strides, offset } = flipped(input, dims);
  const view = restrided(reading(input), sizes, strides, offset);
  copyView(writing(out), view);
}

/** An input, and the position of its first element in the result. */
export type Placed = readonly [input: Tensor, corner: Shape];

/** Lays inputs out in `out`, with `filler` wherever none lies. Small pieces are put together in the heap. */
export function assemble(out: Tensor, parts: readonly Placed[], filler: ScalarLike | null): void {
  const { dtype } = out;
  const order = memoryOrder(out);
  const pieces = parts.map(([input, corner]) => [permuted(reading(input), order), pick(corner, order)] as const);
  const target = permuted(writing(out), order);
  const tile = tileOf(target.sizes, chunkOf([dtype]));
  const sharesTiles = pieces.some(([{ sizes }]) =>
    sizes.some((size, dim) => size < tile[dim] && numelOf(sizes.slice(dim)) < LONG_RUN),
  );
  // Each tile looks at every piece, which must not take longer than copying it.
  if (filler === null && (!sharesTiles || pieces.length > LONG_RUN)) {
    for (const [source, corner] of pieces) copyView(boxOf(target, corner, source.sizes), source);
    return;
  }
  forEachBox(target.sizes, tile, (starts, sizes) => {
    const layout = contiguousStrides(sizes);
    if (filler !== null) fill(FIRST, numelOf(sizes), filler, dtype);
    for (const [source, corner] of pieces) {
      const first = starts.map((start, dim) => Math.max(start, corner[dim]));
      const shared = first.map(
        (start, dim) => Math.min(starts[dim] + sizes[dim], corner[dim] + source.sizes[dim]) - start,
      );
      if (shared.some((size) => size <= 0)) continue;
      const at = FIRST + ((dot(first, layout) - dot(starts, layout)) * dtype.itemsize) / 4;
      load(
        at,
        boxOf(
          source,
          first.map((start, dim) => start - corner[dim]),
          shared,
        ),
        layout,
        dtype,
      );
    }
    store(boxOf(target, starts, sizes), FIRST, undefined, dtype);
  });
}
