/** Reductions and running totals over any dimensions. Sums and products are gathered in float64 or int64. */
import { type DType, computeType, float64, int32, int64 } from '../../../at/core/dtype.js';
import type { Formula } from '../../../at/core/primitives/shortcuts.js';
import { type Shape, numelOf } from '../../../at/core/shape.js';
import { contiguousStrides } from '../../../at/core/strides.js';
import { type Tensor, newTensor, viewOf } from '../../../at/core/tensor.js';
import { movement } from '../movement.js';
import { type Program, blocksOf, broadcastTo, loading } from './blocks.js';
import { cast, formatOf } from './convert.js';
import { FOLDS, foldRow, identityOf, pairwise } from './fold.js';
import { COLUMN_TABLE, FIRST, ROW_TABLE, roundUp } from './heap.js';
import { programOfFormula } from './programs.js';
import { fill } from './rearrange.js';
import { load, store } from './transfer.js';
import {
  type View,
  boxOf,
  chunkOf,
  forEachBox,
  isCrossed,
  memoryOrder,
  permuted,
  pick,
  reading,
  tileFor,
  tileOf,
  writing,
} from './view.js';
import { loop, loopWithTail, unrolled } from './wasm/control.js';
import { Kernel, variants } from './wasm/kernel.js';
import { Int, Pointer, pointerTo } from './wasm/values.js';

type Op = 'sum' | 'prod' | 'max' | 'min';

const [PARTIALS, TOTALS] = [ROW_TABLE, COLUMN_TABLE];

const widest = (dtype: DType): DType => (dtype.is_floating_point ? float64 : int64);
const totalType = (op: Op, dtype: DType): DType => (op === 'max' || op === 'min' ? dtype : widest(dtype));

/** The dtype in which one block is folded. No block has so many small integers that their sum overflows int32. */
function blockType(op: Op, dtype: DType): DType {
  if (op === 'prod' || (op === 'sum' && dtype === int32)) return widest(dtype);
  return dtype.is_floating_point || dtype === int64 ? computeType(dtype) : int32;
}

const kernelsOf = variants((op: Op) =>
  variants((dtype: DType) => {
    const [fold, format, total] = [FOLDS[op], formatOf(dtype), totalType(op, dtype)];
    return {
      /** Folds each row into one element of `PARTIALS`. */
      rows: new Kernel([Pointer, Int, Int], (input, rows, length) =>
        loop(0, rows, 1, (row) =>
          pointerTo(PARTIALS, format)
            .plus(row)
            .storeLane(foldRow(fold, input.as(format).plus(row.mul(length)), length)),
        ),
      ),
      /** Folds each column into its running total. */
      columns: new Kernel([Pointer, Int, Int], (input, rows, columns) =>
        loopWithTail(rows, 8, (row, height) => {
          const lines = unrolled(height, (i) => input.as(format).plus(row.add(i).mul(columns)));
          loop(0, columns, format.lanes.count, (column) => {
            const totals = pointerTo(TOTALS, formatOf(total)).plus(column);
            const part = pairwise(
              fold,
              lines.map((line) => line.plus(column).load()),
            );
            cast([part], total).forEach((wide, i) => totals.store(fold.combine(totals.load(2 * i), wide), 2 * i));
          });
        }),
      ),
      /** Turns each column into running totals, which go on from `TOTALS` and are left there. */
      running: new Kernel([Int, Int], (rows, columns) =>
        loop(0, columns, 2, (column) => {
          const [totals, element] = [TOTALS, FIRST].map((start) => pointerTo(start, format).plus(column));
          const running = totals.load();
          loop(0, rows, 1, () => {
            running.set(fold.combine(running, element.load()));
            element.store(running);
            element.advance(columns);
          });
          totals.store(running);
        }),
      ),
      /** The same for each row. */
      runningRows: new Kernel([Int, Int], (rows, length) =>
        loop(0, rows, 1, (row) => {
          const [totals, element] = [
            pointerTo(TOTALS, format).plus(row),
            pointerTo(FIRST, format).plus(row.mul(length)),
          ];
          const running = totals.loadSplat();
          loop(0, length, 1, (i) => {
            running.set(fold.combine(running, element.plus(i).loadSplat()));
            element.plus(i).storeLane(running);
          });
          totals.storeLane(running);
        }),
      ),
    };
  }),
);

/** Reduces the results of a program on views of one shape, without ever holding them all. */
export function reduceViews(out: Tensor, op: Op, program: Program, views: readonly View[], dims: Shape): void {
  const { sizes } = views[0];
  const order = memoryOrder(views.reduce((a, b) => (b.data.length > a.data.length ? b : a)));
  const [kept, folded] = [order.filter((dim) => !dims.includes(dim)), order.filter((dim) => dims.includes(dim))];
  const [keptSizes, foldedSizes] = [pick(sizes, kept), pick(sizes, folded)];
  // Blocks follow the input's memory, unless their rows would be too short for vectors.
  const byRows = numelOf(keptSizes) < 4 || (dims.includes(order[order.length - 1]) && numelOf(foldedSizes) >= 16);
  const join = (keptPart: Shape, foldedPart: Shape): Shape =>
    byRows ? keptPart.concat(foldedPart) : foldedPart.concat(keptPart);
  const sources = views.map((view) => permuted(view, join(kept, folded)));
  const compute = blocksOf(program, sources);
  const target = permuted(writing(out), kept);
  const chunk = chunkOf(program.operands);
  // Kept dimensions that lie outside all the folded ones would only cut a block of columns into short runs.
  const within = numelOf(
    pick(
      sizes,
      order.slice(order.indexOf(folded[0]) + 1).filter((dim) => kept.includes(dim)),
    ),
  );
  const isDeep = within >= 16 && within * numelOf(foldedSizes) >= chunk / 8;
  let inner = byRows ? tileOf(foldedSizes, chunk) : tileOf(keptSizes, Math.min(chunk / 8, isDeep ? within : chunk));
  let outer = tileOf(byRows ? keptSizes : foldedSizes, chunk / numelOf(inner));
  if (sources.length > 1 && sources.some(isCrossed)) {
    inner = tileFor(sources[0].sizes, sources, chunk);
    outer = inner.splice(0, outer.length);
  }
  const { rows, columns } = kernelsOf(op)(program.result);
  const total = totalType(op, program.result);

  forEachBox(keptSizes, byRows ? outer : inner, (keptStarts, keptBox) => {
    const count = numelOf(keptBox);
    fill(TOTALS, count, identityOf(FOLDS[op], formatOf(total).lanes), total);
    forEachBox(foldedSizes, byRows ? inner : outer, (foldedStarts, foldedBox) => {
      const block = compute(join(keptStarts, foldedStarts), join(keptBox, foldedBox));
      if (!byRows) return columns.run(block, numelOf(foldedBox), count);
      rows.run(block, count, numelOf(foldedBox));
      columns.run(PARTIALS, 1, count);
    });
    store(boxOf(target, keptStarts, keptBox), TOTALS, undefined, total);
  });
}

export function reduce(out: Tensor, op: Op, input: Tensor, dims: Shape): void {
  reduceViews(out, op, loading(blockType(op, input.dtype)), [reading(input)], dims);
}

const positionIfExtreme: Formula = (x, extreme, position, none) =>
  position.where(x.eq(extreme).bitwise_or(x.isnan()), none);

/** The least position that holds the extreme. Positions must be exact in the dtype that is computed in. */
export function argReduce(out: Tensor, op: 'max' | 'min', input: Tensor, dim: number): void {
  const { sizes } = input;
  const dtype = blockType(op, input.dtype);
  const [extremes, positions] = [newTensor(out.sizes, dtype), newTensor([sizes[dim] + 1], dtype)];
  reduce(extremes, op, input, [dim]);
  movement.iota(positions, 0, 1);
  const along = viewOf(
    positions,
    sizes,
    sizes.map((_, each) => Number(each === dim)),
  );
  const views = [input, extremes, along, viewOf(positions, [], [], sizes[dim])].map((each) => broadcastTo(sizes, each));
  reduceViews(out, 'min', programOfFormula(positionIfExtreme)(dtype), views, [dim]);
}

export function scan(out: Tensor, op: 'sum' | 'prod', input: Tensor, dim: number): void {
  const dtype = widest(out.dtype);
  const [length, chunk] = [input.sizes[dim], chunkOf([dtype])];
  const rest = memoryOrder(input).filter((each) => each !== dim);
  const byRows = input.strides[dim] === 1;
  const join = (along: number, across: Shape): Shape => (byRows ? [...across, along] : [along, ...across]);
  const [source, target] = [reading(input), writing(out)].map((view) => permuted(view, join(dim, rest)));
  const others = pick(input.sizes, rest);
  const { running, runningRows } = kernelsOf(op)(dtype);
  forEachBox(others, tileOf(others, chunk / (byRows ? length : 16)), (starts, box) => {
    const [count, pitch] = [numelOf(box), roundUp(numelOf(box), 2)];
    const layout = byRows ? undefined : [pitch, ...contiguousStrides(box)];
    fill(TOTALS, pitch, FOLDS[op].identity, dtype);
    forEachBox([length], tileOf([length], chunk / count), ([first], [steps]) => {
      load(FIRST, boxOf(source, join(first, starts), join(steps, box)), layout, dtype);
      if (byRows) runningRows.run(count, steps);
      else running.run(steps, pitch);
      store(boxOf(target, join(first, starts), join(steps, box)), FIRST, layout, dtype);
    });
  });
}
