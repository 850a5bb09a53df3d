/** Strided copies within the heap. They write no element outside the target. */
import { float32 } from '../../../at/core/dtype.js';
import { writeElement } from '../../../at/core/elements.js';
import type { ScalarLike } from '../../../at/core/scalar.js';
import { STEP, storeStep } from './convert.js';
import { heapAs } from './heap.js';
import { loop, loopWithTail, unrolled } from './wasm/control.js';
import { Kernel, variants } from './wasm/kernel.js';
import { integersOf } from './wasm/lanes.js';
import { Int, Pointer, type Vec, pointerTo } from './wasm/values.js';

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

/** Swaps the rows and the lanes of a square of vectors. */
export function transpose4(square: readonly Vec[]): Vec[] {
  const half = square.length / 2;
  const zipped = (a: Vec, b: Vec, start: number): Vec =>
    a.shuffle(
      unrolled(2 * half, (lane) => start + (lane >> 1) + 2 * half * (lane & 1)),
      b,
    );
  let rows = square.slice();
  for (let done = 1; done < square.length; done *= 2) {
    rows = rows.map((_, i) => zipped(rows[i >> 1], rows[half + (i >> 1)], half * (i & 1)));
  }
  return rows;
}

/** Covers `[0, count)` with steps of `width`. The last one overlaps the one before, which does no harm to a copy. */
const cover = (count: Int, width: number, body: (i: Int) => void): void =>
  loop(0, count, width, (i) => body(i.min(count.sub(width))));

/** The size of an axis and its two strides. */
type Steps = Record<keyof Axis, Int>;

/** Kernels for each width of element. They take a target and a source, in elements, and then rows and columns. */
const planeKernel = (copy: (target: Pointer, source: Pointer, rows: Steps, columns: Steps) => void) =>
  variants(
    (bytes: number) =>
      new Kernel([Int, Int, Int, Int, Int, Int, Int, Int], (target, source, ...axes) => {
        const [rows, columns] = [0, 3].map((i) => ({ size: axes[i], to: axes[i + 1], from: axes[i + 2] }));
        const start = pointerTo(0, integersOf(bytes));
        copy(start.plus(target), start.plus(source), rows, columns);
      }),
  );

const rowwise = (copy: (target: Pointer, source: Pointer, columns: Steps) => void) =>
  planeKernel((target, source, rows, columns) =>
    loop(0, rows.size, 1, (row) => copy(target.plus(row.mul(rows.to)), source.plus(row.mul(rows.from)), columns)),
  );

/** For a source whose columns are `step` apart: -1, 0 or 1. */
const byVectors = (step: number) =>
  rowwise((target, source, { size }) => {
    const { count } = target.format.lanes;
    const copy = (column: Int, vectors: number): void => {
      const [to, from] = [target.plus(column), source.plus(column.mul(step).sub(step < 0 ? vectors * count - 1 : 0))];
      unrolled(vectors, (v) => {
        const values = step === 0 ? from.loadSplat() : from.load(count * (step < 0 ? vectors - 1 - v : v));
        to.store(step < 0 ? values.shuffle(unrolled(count, (lane) => count - 1 - lane)) : values, count * v);
      });
    };
    const whole = size.floorTo(4 * count);
    loop(0, whole, 4 * count, (column) => copy(column, 4));
    loop(whole, size, count, (column) => copy(column.min(size.sub(count)), 1));
  });

const ROW_COPIES = [-1, 0, 1].map(byVectors);

const copyElements = rowwise((target, source, { size, to, from }) =>
  loopWithTail(size, 4, (_, width) =>
    unrolled(width, () => {
      target.storeLane(source.loadSplat());
      target.advance(to);
      source.advance(from);
    }),
  ),
);

/** The source is contiguous down the rows and the target along the columns. */
const transposeSquares = planeKernel((target, source, rows, columns) => {
  const { count } = target.format.lanes;
  // Strips of four squares fill whole cache lines.
  loop(0, columns.size, 4 * count, (strip) =>
    cover(rows.size, count, (row) =>
      loop(strip, strip.add(4 * count).min(columns.size), count, (next) => {
        const column = next.min(columns.size.sub(count));
        const [to, from] = [target.plus(row.mul(rows.to).add(column)), source.plus(column.mul(columns.from).add(row))];
        const square = transpose4(unrolled(count, (i) => from.plus(columns.from.mul(i)).load()));
        square.forEach((line, i) => to.plus(rows.to.mul(i)).store(line));
      }),
    ),
  );
});

/** Positions and strides count elements of `bytes` each. */
export function rearrange(target: number, source: number, unordered: readonly Axis[], bytes = 4): void {
  const forwards = unordered.map((axis) => {
    if (axis.to >= 0) return axis;
    target += (axis.size - 1) * axis.to;
    source += (axis.size - 1) * axis.from;
    return { size: axis.size, from: -axis.from, to: -axis.to };
  });
  const axes = merged(forwards, 'to');
  // A few elements that stay together, as the parts of a complex number do, move as one.
  const { size: few, from: fromStep, to: toStep } = axes[0];
  if (fromStep === 1 && toStep === 1 && few > 1 && 8 % (few * bytes) === 0) {
    const wide = axes.slice(1).map(({ size, from, to }) => ({ size, from: from / few, to: to / few }));
    const numbers = [target / few, source / few, ...wide.flatMap(({ from, to }) => [from, to])];
    if (numbers.every(Number.isInteger)) return rearrange(numbers[0], numbers[1], wide, few * bytes);
  }
  const fillsVectors = (axis: Axis): boolean => axis.size * bytes >= 16;
  const promote = (index: number, place: number): unknown => axes.splice(place, 0, ...axes.splice(index, 1));
  let kernel = axes[0].to === 1 && fillsVectors(axes[0]) ? ROW_COPIES[axes[0].from + 1] : copyElements;
  if (kernel === undefined) {
    const across = axes.findIndex((axis) => axis.from === 1 && fillsVectors(axis));
    if (across > 0) promote(across, 1);
    kernel = across > 0 ? transposeSquares : copyElements;
  }
  if (kernel === copyElements && axes[0].size < 8 && axes[1]?.size > axes[0].size) promote(1, 0);
  const [columns, rows = SINGLE] = axes;
  const { run } = kernel(bytes);
  walk(axes, 2, source, target, (from, to) =>
    run(to, from, rows.size, rows.to, rows.from, columns.size, columns.to, columns.from),
  );
}

const repeatFirst = variants(
  (bytes: number) =>
    new Kernel([Pointer, Int], (start, count) => {
      const target = start.as(integersOf(bytes));
      const value = target.loadSplat();
      loop(0, count, STEP, (i) =>
        storeStep(
          target.plus(i),
          unrolled(bytes, () => value),
        ),
      );
    }),
);

/** Sets `count` elements of a real dtype, and up to 15 after them. */
export function fill(at: number, count: number, value: ScalarLike, dtype = float32): void {
  if (count === 0) return;
  writeElement(heapAs(dtype), dtype, (4 * at) / dtype.itemsize, value);
  repeatFirst(dtype.itemsize).run(at, count);
}
