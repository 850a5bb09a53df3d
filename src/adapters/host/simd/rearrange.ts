/** Strided copies within the heap. They write no element outside the target. */
import { loop, loopWithTail, unrolled } from './wasm/control.js';
import { Kernel } from './wasm/kernel.js';
import { Int, Pointer, Vec } from './wasm/values.js';

/** A dimension of a copy: its size, and its stride on each side. */
export interface Axis {
  size: number;
  from: number;
  to: number;
}

export const SINGLE: Axis = { size: 1, from: 0, to: 0 };

/** Sorts axes from the fastest on one side, with repeated ones last, and joins those that continue each other. */
export function merged(axes: readonly Axis[], side: 'from' | 'to'): Axis[] {
  const pace = (axis: Axis): number => Math.abs(side === 'from' ? axis.from : axis.to) || Infinity;
  const sorted: Axis[] = [];
  for (const axis of axes) {
    if (axis.size === 1) continue;
    let at = sorted.length;
    for (; at > 0 && pace(sorted[at - 1]) > pace(axis); at--) sorted[at] = sorted[at - 1];
    sorted[at] = axis;
  }
  const joined = [sorted[0] ?? { size: 1, from: 1, to: 1 }];
  for (let next = 1; next < sorted.length; next++) {
    const { size, from, to } = joined[joined.length - 1];
    const axis = sorted[next];
    if (axis.from === size * from && axis.to === size * to)
      joined[joined.length - 1] = { size: size * axis.size, from, to };
    else joined.push(axis);
  }
  return joined;
}

/** Visits both sides' positions along `axes[first]` and the axes after it. */
export function walk(
  axes: readonly Axis[],
  first: number,
  from: number,
  to: number,
  visit: (from: number, to: number) => void,
  last = axes.length - 1,
): void {
  if (last < first) return visit(from, to);
  const axis = axes[last];
  for (let i = 0; i < axis.size; i++) walk(axes, first, from + i * axis.from, to + i * axis.to, visit, last - 1);
}

export function transpose4([a, b, c, d]: readonly Vec[]): Vec[] {
  const low = [0, 4, 1, 5];
  const high = [2, 6, 3, 7];
  return [low, high].flatMap((lanes) => {
    const [first, second] = [a.shuffle(lanes, b), c.shuffle(lanes, d)];
    return [first.shuffle([0, 1, 4, 5], second), first.shuffle([2, 3, 6, 7], second)];
  });
}

/** The kernels take a target and a source, then the size and the two strides of the rows and of the columns. */
const PLANE = [Pointer, Pointer, Int, Int, Int, Int, Int, Int] as const;

function rowwise(read: (source: Pointer, column: Int) => Vec): Kernel<typeof PLANE> {
  return new Kernel(PLANE, (target, source, rows, toRow, fromRow, columns) => {
    loop(0, rows, 1, () => {
      loopWithTail(columns, 4, (column, width) => {
        const to = target.plus(column);
        (width === 4 ? to.store : to.storeLane)(read(source, column));
      });
      target.advance(toRow);
      source.advance(fromRow);
    });
  });
}

const copyRows = rowwise((source, column) => source.plus(column).load());
const fillRows = rowwise((source) => source.loadSplat());

const copyElements = new Kernel(PLANE, (target, source, rows, toRow, fromRow, columns, toColumn, fromColumn) => {
  loop(0, rows, 1, () => {
    loop(0, columns, 1, (column) =>
      target.plus(column.mul(toColumn)).storeLane(source.plus(column.mul(fromColumn)).loadSplat()),
    );
    target.advance(toRow);
    source.advance(fromRow);
  });
});

/** The source is contiguous down the rows and the target along the columns. Strips of 16 fill whole cache lines. */
const transposeRows = new Kernel(PLANE, (target, source, rows, toRow, _fromRow, columns, _toColumn, fromColumn) => {
  const strip = (column: Int, width: number): void =>
    loopWithTail(rows, 4, (row, height) => {
      const from = source.plus(column.mul(fromColumn).add(row));
      const to = unrolled(height, (i) => target.plus(row.add(i).mul(toRow).add(column)));
      if (width === 1) {
        const values = from.load();
        return to.forEach((line, i) => line.storeLane(values, i));
      }
      for (let j = 0; j < width; j += 4) {
        const square = transpose4(unrolled(4, (i) => from.plus(fromColumn.mul(j + i)).load()));
        to.forEach((line, i) => line.store(square[i], j));
      }
    });
  loop(0, columns.floorTo(16), 16, (column) => strip(column, 16));
  loop(columns.floorTo(16), columns.floorTo(4), 4, (column) => strip(column, 4));
  loop(columns.floorTo(4), columns, 1, (column) => strip(column, 1));
});

export function rearrange(target: number, source: number, unordered: readonly Axis[]): void {
  const axes = merged(unordered, 'to');
  const columns = axes[0];
  const across = columns.to === 1 && columns.from > 1 ? axes.findIndex((axis) => axis.from === 1) : -1;
  if (across > 0) [axes[1], axes[across]] = [axes[across], axes[1]];
  const rows = axes[1] ?? SINGLE;
  const isRowwise = columns.to === 1 && columns.from <= 1;
  const { run } = across > 0 ? transposeRows : !isRowwise ? copyElements : columns.from ? copyRows : fillRows;
  walk(axes, 2, source, target, (from, to) =>
    run(to, from, rows.size, rows.to, rows.from, columns.size, columns.to, columns.from),
  );
}

const fillKernel = new Kernel([Pointer, Int, Vec], (target, count, value) => {
  loop(0, count, 16, (i) => unrolled(4, (j) => target.plus(i).store(value, 4 * j)));
});

/** Sets `count` elements, and up to 15 after them. */
export function fill(target: number, count: number, value: number): void {
  fillKernel.run(target, count, value);
}
