/**
 * Moves blocks of any layout and real dtype into the heap and out of it. In the heap a block has the dtype that is
 * asked for, by default the one that it is computed in. On neither side may it be larger than a region.
 */
import { type DType, computeType } from '../../../at/core/dtype.js';
import { type Shape, numelOf } from '../../../at/core/shape.js';
import { contiguousStrides } from '../../../at/core/strides.js';
import { copyLoops } from '../generated/loops.js';
import { UNUSED, cursorOn } from '../sweep.js';
import { castKernel } from './convert.js';
import { BLOCK, STAGING, heapAs } from './heap.js';
import { type Axis, SINGLE, merged, rearrange, walk } from './rearrange.js';
import { LONG_RUN, type View, restrided } from './view.js';

type Data = View['data'];

/** From this length on, `set` beats a loop. */
const SHORT_RUN = 48;

export function copyRuns(
  dtype: DType,
  target: Data,
  to: number,
  source: Data,
  from: number,
  axes: readonly Axis[],
): void {
  const [{ size, from: fromStep, to: toStep }, rows = SINGLE] = axes;
  const isBulk = fromStep === 1 && toStep === 1 && size >= SHORT_RUN;
  const loop = copyLoops[dtype.name];
  const out = cursorOn(target, UNUSED.geometry, toStep);
  const input = cursorOn(source, UNUSED.geometry, fromStep);
  walk(axes, 2, from, to, (fromPlane, toPlane) => {
    [input.at, out.at] = [fromPlane, toPlane];
    for (let row = 0; row < rows.size; row++, input.at += rows.from, out.at += rows.to) {
      if (isBulk) target.set(source.subarray(input.at, input.at + size), out.at);
      else loop(size, out, input, UNUSED, UNUSED, 1);
    }
  });
}

/** Whether both sides are the same single run, as most blocks are. */
function isOneRun({ sizes, strides }: View, heapStrides: Shape | undefined): boolean {
  for (let dim = sizes.length - 1, run = 1; dim >= 0; run *= sizes[dim--]) {
    if (sizes[dim] > 1 && (strides[dim] !== run || (heapStrides !== undefined && heapStrides[dim] !== run)))
      return false;
  }
  return true;
}

/** The axes of a copy from `view` to the heap. */
function axesOf(view: View, heapStrides: Shape): Axis[] {
  return merged(
    view.sizes.map((size, dim) => ({ size, from: view.strides[dim], to: heapStrides[dim] })),
    'from',
  );
}

const reversed = (axes: readonly Axis[]): Axis[] => axes.map(({ size, from, to }) => ({ size, from: to, to: from }));

/**
 * Splits a copy in two: in the view's own order to staging, which holds a repeated element once, and on from there.
 * Up to `spare` unwanted elements for each wanted one are copied too, where that joins short runs into long ones.
 */
function throughStaging(axes: readonly Axis[], spare: number): [outside: Axis[], inside: Axis[], length: number] {
  const run = { size: 1, from: 1, to: 1 };
  const outside = [run];
  const inside: Axis[] = [];
  let [length, wanted] = [1, 1];
  for (const { size, from, to } of axes) {
    if (from > 0) wanted *= size;
    const span = run.size + (size - 1) * from;
    const extendsRun =
      outside.length === 1 && run.size < LONG_RUN && (from === run.size || (spare > 0 && span <= (1 + spare) * wanted));
    // Rows a power of two apart would compete for the same few cache sets as they are transposed.
    if (outside.length === 1 && !extendsRun && from > 0 && axes[0].to !== 1 && length % 256 === 0) length += 16;
    inside.push({ size, from: extendsRun || from === 0 ? from : length, to });
    if (extendsRun) length = run.size = span;
    else if (from > 0) {
      outside.push({ size, from, to: length });
      length *= size;
    }
  }
  return [merged(outside, 'to'), inside, length];
}

/** Whether staging would be a detour: it neither changes the layout nor makes fewer runs. */
function isDirect(axes: readonly Axis[], [run]: readonly Axis[]): boolean {
  const [{ size, from, to }] = axes;
  if (run.from > 1) return axes.every((axis) => axis.from > 0);
  return from === 1 && to === 1 && (run.size === size || size >= LONG_RUN);
}

/** An address as a position in the heap's array of `dtype`. */
export const positionOf = (at: number, dtype: DType): number => (4 * at) / dtype.itemsize;

/**
 * Where in staging to put `length` elements of `dtype`, so that a cast can go between there and the start of staging
 * without overwriting what it has yet to read.
 */
const clearOf = (length: number, dtype: DType, other: DType): number =>
  STAGING + 4 * Math.ceil((length * Math.max(0, other.itemsize - dtype.itemsize)) / 16);

/** Loads `count` neighbouring elements, from `start` after the view's first. */
export function loadRun(at: number, { data, dtype, offset }: View, start: number, count: number, as: DType): void {
  const run = data.subarray(offset + start, offset + start + count);
  (heapAs(dtype) as Data).set(run, positionOf(as === dtype ? at : STAGING, dtype));
  if (as !== dtype) castKernel(as)(dtype).run(at, STAGING, count);
}

export function storeRun({ data, dtype, offset }: View, at: number, start: number, count: number, as: DType): void {
  if (as !== dtype) castKernel(dtype)(as).run(STAGING, at, count);
  const from = positionOf(as === dtype ? at : STAGING, dtype);
  data.set((heapAs(dtype) as Data).subarray(from, from + count), offset + start);
}

/** `layout` gives the block's strides in the heap, in elements, where it is not row-major. */
export function load(at: number, view: View, layout?: Shape, as = computeType(view.dtype)): void {
  if (isOneRun(view, layout)) return loadRun(at, view, 0, numelOf(view.sizes), as);
  const { data, dtype, offset } = view;
  const heap = heapAs(dtype) as Data;
  // Runs are copied forwards, so the heap's side takes over any reversal.
  let [from, to] = [offset, positionOf(at, as)];
  const heapStrides = (layout ?? contiguousStrides(view.sizes)).map((stride, dim) => {
    if (view.strides[dim] >= 0) return stride;
    from += (view.sizes[dim] - 1) * view.strides[dim];
    to += (view.sizes[dim] - 1) * stride;
    return -stride;
  });
  const axes = axesOf(restrided(view, view.sizes, view.strides.map(Math.abs), from), heapStrides);
  const room = (4 * BLOCK) / Math.max(dtype.itemsize, as.itemsize) / numelOf(view.sizes);
  const [outside, inside, length] = throughStaging(axes, Math.min(room - 1, 32 / dtype.itemsize));
  if (as === dtype && isDirect(axes, outside)) return copyRuns(dtype, heap, to, data, from, axes);
  const raw = clearOf(length, dtype, as);
  copyRuns(dtype, heap, positionOf(raw, dtype), data, from, outside);
  if (as !== dtype) castKernel(as)(dtype).run(STAGING, raw, length);
  rearrange(to, positionOf(STAGING, as), inside, as.itemsize);
}

export function store(view: View, at: number, layout?: Shape, as = computeType(view.dtype)): void {
  if (isOneRun(view, layout)) return storeRun(view, at, 0, numelOf(view.sizes), as);
  const { data, dtype, offset } = view;
  const heap = heapAs(dtype) as Data;
  const axes = axesOf(view, layout ?? contiguousStrides(view.sizes));
  const [outside, inside, length] = throughStaging(axes, 0);
  if (as === dtype && isDirect(axes, outside))
    return copyRuns(dtype, data, offset, heap, positionOf(at, dtype), reversed(axes));
  const uncast = clearOf(length, as, dtype);
  rearrange(positionOf(uncast, as), positionOf(at, as), reversed(inside), as.itemsize);
  if (as !== dtype) castKernel(dtype)(as).run(STAGING, uncast, length);
  copyRuns(dtype, data, offset, heap, positionOf(STAGING, dtype), reversed(outside));
}
