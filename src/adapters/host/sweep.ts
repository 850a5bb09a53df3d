// Walks strided tensors in step, handing their innermost runs to a loop.
import type { ElementArray } from '../../at/core/dtype.js';
import { type Shape, numelOf } from '../../at/core/shape.js';
import { type Geometry, broadcastStrides } from '../../at/core/strides.js';
import type { Tensor } from '../../at/core/tensor.js';

/** An operand's next run: it starts `at` a position of `array` and moves by `step`. Each loop names its array types. */
export interface Cursor<Elements = never> {
  readonly array: Elements;
  /** Broadcasts to the shape that is swept. */
  readonly geometry: Geometry;
  at: number;
  step: number;
}

/** Handles one run of `count` elements, and leaves the cursors as they are. */
export type Loop = (count: number, out: Cursor, a: Cursor, b: Cursor, c: Cursor, scale: number) => void;

export function cursorOn(array: ElementArray, geometry: Geometry, step = 1): Cursor {
  return { array: array as never, geometry, at: geometry.offset, step };
}

export function reading(tensor: Tensor, geometry: Geometry = tensor): Cursor {
  return cursorOn(tensor.storage.read(tensor.dtype), geometry);
}

export function writing(tensor: Tensor, geometry: Geometry = tensor): Cursor {
  return cursorOn(tensor.storage.write(tensor.dtype), geometry);
}

/** Stands for an operand that a loop does not have. */
export const UNUSED: Cursor = cursorOn(new Float64Array(0), { sizes: [], strides: [], offset: 0 });
// V8 lays out a field by what it has held. These would change at the first number from an array of doubles, after which
// Node 20 may convert every new cursor, and small ops take ten times as long. A field that has held null takes anything.
Object.assign(UNUSED, { at: null, step: null }, { at: 0, step: 1 });

/** Whether an operand is one element, or all `count` in row-major order. If so, its cursor gets the step. */
function isOneRun(cursor: Cursor, count: number): boolean {
  const { sizes, strides } = cursor.geometry;
  let expected = 1;
  for (let dim = sizes.length - 1; dim >= 0; dim--) {
    if (sizes[dim] !== 1 && strides[dim] !== expected) return false;
    expected *= sizes[dim];
  }
  cursor.step = expected === 1 ? 0 : 1;
  return expected === 1 || expected === count;
}

/** A dimension of a sweep, with the stride of each of the four operands. */
interface Axis {
  size: number;
  readonly steps: Shape;
}

/** Runs shorter than this cost more to start than to do. */
const SHORT_RUN = 8;

/** The dimensions from the innermost outwards, merged wherever every operand allows it. */
function axesOf(sizes: Shape, cursors: readonly Cursor[], lead: Cursor | null): Axis[] {
  const strides = cursors.map((cursor) => broadcastStrides(cursor.geometry, sizes));
  const axes: Axis[] = [];
  for (let dim = sizes.length - 1; dim >= 0; dim--) {
    if (sizes[dim] !== 1) axes.push({ size: sizes[dim], steps: strides.map((each) => each[dim]) });
  }
  if (lead) {
    const leader = cursors.indexOf(lead);
    axes.sort((first, second) => Math.abs(first.steps[leader]) - Math.abs(second.steps[leader]));
  }
  const merged: Axis[] = [];
  for (const axis of axes) {
    const inner = merged.at(-1);
    if (inner?.steps.every((step, operand) => step * inner.size === axis.steps[operand])) inner.size *= axis.size;
    else merged.push(axis);
  }
  if (lead && merged.length > 1 && merged[0].size < SHORT_RUN && merged[1].size > merged[0].size) {
    [merged[0], merged[1]] = [merged[1], merged[0]];
  }
  return merged;
}

/**
 * Calls `loop` on every element of the shape `sizes`, going up along each dimension.
 * The dimensions nest as they do in the memory of `lead`, or in row-major order where that is null.
 */
export function sweep(
  loop: Loop,
  sizes: Shape,
  lead: Cursor | null,
  out: Cursor,
  a = UNUSED,
  b = UNUSED,
  c = UNUSED,
  scale = 1,
): void {
  const count = numelOf(sizes);
  if (count === 0) return;
  if (isOneRun(out, count) && isOneRun(a, count) && isOneRun(b, count) && (c === UNUSED || isOneRun(c, count))) {
    loop(count, out, a, b, c, scale);
  } else sweepAxes(loop, axesOf(sizes, [out, a, b, c], lead), out, a, b, c, scale);
}

function sweepAxes(loop: Loop, axes: Axis[], out: Cursor, a: Cursor, b: Cursor, c: Cursor, scale: number): void {
  const run = axes[0].size;
  [out.step, a.step, b.step, c.step] = axes[0].steps;
  const visit = (depth: number): void => {
    const { size, steps } = axes[depth];
    for (let i = 0; i < size; i++) {
      if (depth === 1) loop(run, out, a, b, c, scale);
      else visit(depth - 1);
      out.at += steps[0];
      a.at += steps[1];
      b.at += steps[2];
      c.at += steps[3];
    }
    out.at -= steps[0] * size;
    a.at -= steps[1] * size;
    b.at -= steps[2] * size;
    c.at -= steps[3] * size;
  };
  if (axes.length === 1) loop(run, out, a, b, c, scale);
  else visit(axes.length - 1);
}
