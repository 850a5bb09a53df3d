/** Gathers and scatters single elements along a dimension, with a part of the table in the heap. */
import type { DType } from '../../../at/core/dtype.js';
import type { Combine } from '../../../at/core/primitives/indexing.js';
import { numelOf } from '../../../at/core/shape.js';
import type { Tensor } from '../../../at/core/tensor.js';
import { formatOf } from './convert.js';
import { FOLDS } from './fold.js';
import { BLOCK, FIFTH, FIRST, RESULT } from './heap.js';
import { load, store } from './transfer.js';
import { type View, CHUNK, boxOf, forEachBox, reading, tileOf, updating, writing } from './view.js';
import { loop, loopWithTail, unrolled } from './wasm/control.js';
import { Kernel, variants } from './wasm/kernel.js';
import { integersOf } from './wasm/lanes.js';
import { Int, int, pointerTo } from './wasm/values.js';

const [TABLE, INDICES, VALUES] = [FIRST, FIFTH, RESULT];

/** The heap holds a table [outer, length, inner], and indices and values [outer, count, inner]. */
const kernelOf = variants((action: Combine | 'gather') =>
  variants(
    (dtype: DType) =>
      new Kernel([Int, Int, Int, Int, Int], (outer, length, count, inner, indexBytes) => {
        const format = action === 'gather' || action === 'replace' ? integersOf(dtype.itemsize) : formatOf(dtype);
        const [table, values, indices] = [pointerTo(TABLE, format), pointerTo(VALUES, format), pointerTo(INDICES)];
        // The innermost loop runs across the columns of the table, or where there is only one, down it.
        const isWide = int(1).lt(inner);
        const run = count.add(isWide.mul(inner.sub(count)));
        const [across, down] = [isWide.mul(format.bytes), inner.mul(format.bytes)];
        loop(0, outer, 1, () => {
          loop(0, count.mul(inner), run, () => {
            const column = table.plus(0);
            loopWithTail(run, 4, (_, width) => {
              unrolled(width, (i) => {
                const index = indices.loadInt();
                const element = column.plusBytes(index.add(length.and(index.shiftRight(31))).mul(down));
                if (action === 'gather') values.storeLane(element.loadSplat(), 0, i);
                else if (action === 'replace') element.storeLane(values.loadSplat(i));
                else element.storeLane(FOLDS[action].combine(element.loadSplat(), values.loadSplat(i)));
                indices.set(indices.plusBytes(indexBytes));
                column.set(column.plusBytes(across));
              });
              values.advance(width);
            });
          });
          table.advance(length.mul(inner));
        });
      }),
  ),
);

/**
 * Moves elements between a table and values, which have the shape of `index`. Returns false, having written nothing,
 * where a line of the table does not fit, or is too long for the few elements that are moved.
 */
export function pickAlong(
  action: Combine | 'gather',
  whole: Tensor,
  dim: number,
  index: Tensor,
  moved: Tensor,
): boolean {
  const { dtype } = whole;
  const [length, count] = [whole.sizes[dim], index.sizes[dim]];
  const lacksLanes = action !== 'gather' && action !== 'replace' && !dtype.is_floating_point && dtype.itemsize < 4;
  if (length * dtype.itemsize > 4 * BLOCK || length > 16 * count || lacksLanes) return false;

  const indices = reading(index);
  const [table, values]: View[] =
    action === 'gather' ? [reading(whole), writing(moved)] : [updating(whole), reading(moved)];
  const others = index.sizes.with(dim, 1);
  // As many lines as stay in the cache, or else enough to be read in runs.
  const inner = numelOf(others.slice(dim));
  const fitting = Math.min((4 * BLOCK) / dtype.itemsize / length, CHUNK / 4);
  const lines = tileOf(others, Math.min(fitting, Math.max(CHUNK / 4 / Math.max(length, count), Math.min(inner, 256))));
  const part = Math.ceil(CHUNK / 4 / numelOf(lines));
  const { run } = kernelOf(action)(dtype);
  let loaded = '';
  forEachBox(others, lines, (starts, box) => {
    const line = boxOf(table, starts, box.with(dim, length));
    load(TABLE, line, undefined, dtype);
    for (let first = 0; first < count; first += part) {
      const [corner, sizes] = [starts.with(dim, first), box.with(dim, Math.min(part, count - first))];
      const positions = boxOf(indices, corner, sizes);
      // An index that is broadcast often repeats its block.
      const key = `${positions.offset} ${sizes}`;
      if (key !== loaded) load(INDICES, positions, undefined, index.dtype);
      loaded = key;
      if (action !== 'gather') load(VALUES, boxOf(values, corner, sizes), undefined, dtype);
      run(numelOf(box.slice(0, dim)), length, sizes[dim], numelOf(box.slice(dim)), index.dtype.itemsize);
      if (action === 'gather') store(boxOf(values, corner, sizes), VALUES, undefined, dtype);
    }
    if (action !== 'gather') store(line, TABLE, undefined, dtype);
  });
  return true;
}
