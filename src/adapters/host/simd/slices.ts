/** Picks, adds and mixes whole slices by index. Each slice becomes a row of the heap, wherever its dimension lies. */
import { type DType, computeType, int32 } from '../../../at/core/dtype.js';
import type { Mixing } from '../../../at/core/primitives/shortcuts.js';
import { numelOf } from '../../../at/core/shape.js';
import { contiguousStrides } from '../../../at/core/strides.js';
import type { Tensor } from '../../../at/core/tensor.js';
import { copyAs } from '../movement.js';
import { STEP, formatOf, loadStep, storeStep } from './convert.js';
import { BLOCK, COLUMN_TABLE, FIFTH, FIRST, ROW_TABLE, heapAs, heapInts, roundUp } from './heap.js';
import { fill } from './rearrange.js';
import { load, positionOf, store } from './transfer.js';
import {
  type View,
  CHUNK,
  LONG_RUN,
  boxOf,
  forEachBox,
  memoryOrder,
  permuted,
  reading,
  tileOf,
  updating,
  writing,
} from './view.js';
import { loop } from './wasm/control.js';
import { Kernel, variants } from './wasm/kernel.js';
import { Int, pointerTo } from './wasm/values.js';

/** The source takes four regions, and the target two. */
const [SOURCE, TARGET] = [FIRST, FIFTH];
const MAX_ENTRIES = BLOCK / 2;
const [TO, FROM, WEIGHTS] = [ROW_TABLE, ROW_TABLE + MAX_ENTRIES, COLUMN_TABLE];

const moveRows = variants((adds: boolean) =>
  variants(
    (dtype: DType) =>
      new Kernel([Int, Int], (entries, pitch) => {
        const format = formatOf(dtype);
        loop(0, entries, 1, (entry) => {
          const row = (start: number, table: number) =>
            pointerTo(start, format).plus(pointerTo(table).plus(entry).loadInt().mul(pitch));
          const [target, source] = [row(TARGET, TO), row(SOURCE, FROM)];
          const weight = pointerTo(WEIGHTS, format).plus(entry).loadSplat();
          loop(0, pitch, STEP, (i) => {
            const values = loadStep(source.plus(i));
            storeStep(
              target.plus(i),
              adds ? loadStep(target.plus(i)).map((sum, v) => values[v].mul(weight).add(sum)) : values,
            );
          });
        });
      }),
  ),
);

/**
 * Applies a mixing along `dim`. Its slices `replace` those of `out`, or are added to `zeros` or to what is `there`.
 * Returns false, having written nothing, where they are too thin, too many, or too few of all that it would load.
 */
export function mixSlices(
  out: Tensor,
  input: Tensor,
  dim: number,
  { to, from, weights }: Mixing,
  onto: 'replace' | 'zeros' | 'there',
): boolean {
  // Added to what is there, the 16-bit floats are rounded after each addition.
  const dtype = onto === 'zeros' ? computeType(out.dtype) : out.dtype;
  const [outputs, inputs] = [out.sizes[dim], input.sizes[dim]];
  const room = Math.min((4 * BLOCK) / (inputs + 1), (2 * BLOCK) / (outputs + 1)) * Math.min(4 / dtype.itemsize, 1);
  const isSparse = Math.max(inputs, onto === 'there' ? outputs : 0) > 8 * to.length;
  if (room < STEP || to.length > MAX_ENTRIES || isSparse || out.numel() < 8 * outputs) return false;

  const order = [dim, ...memoryOrder(input).filter((each) => each !== dim)];
  const [source, target] = [
    permuted(reading(input), order),
    permuted((onto === 'there' ? updating : writing)(out), order),
  ];
  heapInts.set(to, TO);
  heapInts.set(from, FROM);
  if (weights) (heapAs(dtype) as Float64Array).set(weights, positionOf(WEIGHTS, dtype));
  else fill(WEIGHTS, to.length, 1, dtype);
  // As many columns as stay in the cache, or else enough to be read in long runs.
  const wanted = Math.max(CHUNK / (inputs + outputs), Math.min(input.strides[dim], LONG_RUN), STEP);
  const others = source.sizes.slice(1);
  forEachBox(others, tileOf(others, Math.min(roundUp(wanted, STEP), room - (room % STEP))), (starts, box) => {
    const pitch = roundUp(numelOf(box), STEP);
    const layout = [pitch, ...contiguousStrides(box)];
    const rowAt = (start: number, row: number): number => start + (row * pitch * dtype.itemsize) / 4;
    const inParts = (view: View, start: number, move: (at: number, part: View) => void): void =>
      forEachBox([view.sizes[0]], tileOf([view.sizes[0]], CHUNK / pitch), ([first], [rows]) =>
        move(rowAt(start, first), boxOf(view, [first, ...starts], [rows, ...box])),
      );
    inParts(source, SOURCE, (at, part) => load(at, part, layout, dtype));
    fill(rowAt(SOURCE, inputs), pitch, 0, dtype);
    if (onto === 'there') inParts(target, TARGET, (at, part) => load(at, part, layout, dtype));
    if (onto === 'zeros') fill(TARGET, outputs * pitch, 0, dtype);
    moveRows(onto !== 'replace')(dtype).run(to.length, pitch);
    inParts(target, TARGET, (at, part) => store(part, at, layout, dtype));
  });
  return true;
}

/** The mixing that picks the slices of `whole` that a vector of indices names. */
export function picking(index: Tensor, whole: Tensor): Mixing {
  const from = copyAs(index, int32).storage.read(int32) as Int32Array;
  const to = new Int32Array(from.length);
  for (let i = 0; i < from.length; i++) {
    to[i] = i;
    if (from[i] < 0) from[i] += whole.sizes[0];
  }
  return { to, from, weights: null };
}
