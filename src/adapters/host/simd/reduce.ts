/** Sums and extremes over any dimensions. Partial sums are gathered in float64. */
import { type Shape, numelOf } from '../../../at/core/shape.js';
import type { Tensor } from '../../../at/core/tensor.js';
import { FOLDS, foldRow, pairwise } from './fold.js';
import { FIRST, RESULT, SECOND, THIRD, roundUp } from './heap.js';
import { fill } from './rearrange.js';
import { load, store } from './transfer.js';
import { CHUNK, boxOf, forEachBox, memoryOrder, permuted, pick, reading, tileOf, writing } from './view.js';
import { loop, loopWithTail, unrolled } from './wasm/control.js';
import { Kernel, variants } from './wasm/kernel.js';
import { F32, F64 } from './wasm/lanes.js';
import { Int, Pointer, pointerTo } from './wasm/values.js';

type Op = 'sum' | 'max' | 'min';

/** The running totals: float64 for a sum, and otherwise the results themselves. */
const SUMS = THIRD;

/** Folds each row into one element of `partials`. */
const foldRows = variants(
  (op: Op) =>
    new Kernel([Pointer, Pointer, Int, Int], (partials, input, rows, length) => {
      loop(0, rows, 1, (row) => {
        partials.plus(row).storeLane(foldRow(FOLDS[op], input, length));
        input.advance(length);
      });
    }),
);

/** Folds each column into its running total. */
const foldColumns = variants(
  (op: Op) =>
    new Kernel([Pointer, Int, Int], (input, rows, columns) => {
      loopWithTail(rows, 8, (row, height) => {
        const lines = unrolled(height, (i) => input.plus(row.add(i).mul(columns)));
        loop(0, columns, 4, (column) => {
          const part = pairwise(
            FOLDS[op],
            lines.map((line) => line.plus(column).load()),
          );
          if (op === 'sum') {
            const sums = pointerTo(SUMS).plus(column.mul(2));
            [part, part.shuffle([2, 3, 2, 3])].forEach((pair, i) =>
              sums.store(pair.to(F64).add(sums.load(4 * i)), 4 * i),
            );
          } else {
            const extremes = pointerTo(RESULT).plus(column);
            extremes.store(FOLDS[op].combine(extremes.load(), part));
          }
        });
      });
    }),
);

const roundSums = new Kernel([Int], (count) => {
  loop(0, count, 4, (i) => {
    const sums = pointerTo(SUMS).plus(i.mul(2));
    pointerTo(RESULT)
      .plus(i)
      .store(sums.load().as(F64).to(F32).shuffle([0, 1, 4, 5], sums.load(4).as(F64).to(F32)));
  });
});

export function reduce(out: Tensor, op: Op, input: Tensor, dims: Shape): void {
  const order = memoryOrder(input);
  const [kept, folded] = [order.filter((dim) => !dims.includes(dim)), order.filter((dim) => dims.includes(dim))];
  const [keptSizes, foldedSizes] = [pick(input.sizes, kept), pick(input.sizes, folded)];
  // Blocks follow the input's memory, unless their rows would be too short for vectors.
  const byRows = numelOf(keptSizes) < 4 || (dims.includes(order[order.length - 1]) && numelOf(foldedSizes) >= 16);
  const source = permuted(reading(input), byRows ? [...kept, ...folded] : [...folded, ...kept]);
  const target = permuted(writing(out), kept);
  const inner = tileOf(byRows ? foldedSizes : keptSizes, byRows ? CHUNK : CHUNK / 8);
  const outer = tileOf(byRows ? keptSizes : foldedSizes, CHUNK / numelOf(inner));
  const join = (keptPart: Shape, foldedPart: Shape): Shape =>
    byRows ? keptPart.concat(foldedPart) : foldedPart.concat(keptPart);

  forEachBox(keptSizes, byRows ? outer : inner, (keptStarts, keptBox) => {
    const count = numelOf(keptBox);
    if (op === 'sum') fill(SUMS, 2 * roundUp(count, 4), 0);
    else fill(RESULT, count, FOLDS[op].identity);
    forEachBox(foldedSizes, byRows ? inner : outer, (foldedStarts, foldedBox) => {
      load(FIRST, boxOf(source, join(keptStarts, foldedStarts), join(keptBox, foldedBox)));
      if (!byRows) return foldColumns(op).run(FIRST, numelOf(foldedBox), count);
      foldRows(op).run(SECOND, FIRST, count, numelOf(foldedBox));
      foldColumns(op).run(SECOND, 1, count);
    });
    if (op === 'sum') roundSums.run(count);
    store(boxOf(target, keptStarts, keptBox), RESULT);
  });
}
