/** Moves blocks of any layout into the heap and out of it. A block has at most `BLOCK` elements. */
import { type Shape, numelOf } from '../../../at/core/shape.js';
import { contiguousStrides } from '../../../at/core/strides.js';
import { STAGING, heap, heapBytes } from './heap.js';
import { type Axis, SINGLE, merged, rearrange, walk } from './rearrange.js';
import { LONG_RUN, type View, restrided } from './view.js';

type Data = View['data'];

/** From this length on, `set` beats a loop. */
const SHORT_RUN = 32;

function copyPlane(target: Data, to: number, source: Data, from: number, rows: Axis, run: Axis): void {
  const { size, from: fromStep, to: toStep } = run;
  const isBulk = fromStep === 1 && toStep === 1 && size >= SHORT_RUN;
  for (let row = 0; row < rows.size; row++, from += rows.from, to += rows.to) {
    if (isBulk) target.set(source.subarray(from, from + size), to);
    else for (let i = 0, j = to, k = from; i < size; i++, j += toStep, k += fromStep) target[j] = source[k];
  }
}

export function copyRuns(target: Data, targetAt: number, source: Data, sourceAt: number, axes: readonly Axis[]): void {
  walk(axes, 2, sourceAt, targetAt, (from, to) => copyPlane(target, to, source, from, axes[1] ?? SINGLE, axes[0]));
}

/** Whether both sides are the same single run, as most blocks are. */
function isOneRun({ data, sizes, strides }: View, heapStrides: Shape | undefined): boolean {
  for (let dim = sizes.length - 1, run = 1; dim >= 0; run *= sizes[dim--]) {
    if (sizes[dim] > 1 && (strides[dim] !== run || (heapStrides !== undefined && heapStrides[dim] !== run)))
      return false;
  }
  return data instanceof Float32Array;
}

/** The axes of a copy from `view` to the heap. */
function axesOf(view: View, heapStrides: Shape): Axis[] {
  return merged(
    view.sizes.map((size, dim) => ({ size, from: view.strides[dim], to: heapStrides[dim] })),
    'from',
  );
}

const reversed = (axes: readonly Axis[]): Axis[] => axes.map(({ size, from, to }) => ({ size, from: to, to: from }));

/** Whether it pays to copy in the view's own order, and to leave the change of layout to a kernel. */
function needsStaging([first, second]: readonly Axis[]): boolean {
  if (first.from === 0) return true;
  if (first.from !== 1) return false;
  return first.to !== 1 || (first.size < LONG_RUN && (second?.from === first.size || second?.from === 0));
}

/** Splits a copy in two: from the view to dense staging, which holds a repeated element once, and on from there. */
function throughStaging(axes: readonly Axis[]): [outside: Axis[], inside: Axis[]] {
  const outside: Axis[] = [];
  const inside: Axis[] = [];
  let dense = 1;
  for (const { size, from, to } of axes) {
    inside.push({ size, from: from && dense, to });
    if (from === 0) continue;
    outside.push({ size, from, to: dense });
    dense *= size;
    // Rows a power of two apart would compete for the same few cache sets as they are transposed.
    if (to !== 1 && outside.length === 1 && dense % 256 === 0) dense += 16;
  }
  return [merged(outside, 'from'), inside];
}

/** `layout` gives the block's strides in the heap, where it is not row-major. */
export function load(at: number, view: View, layout?: Shape): void {
  const { data, offset } = view;
  if (isOneRun(view, layout)) return heap.set(data.subarray(offset, offset + numelOf(view.sizes)), at);
  const heapStrides = layout ?? contiguousStrides(view.sizes);
  const backwards = view.strides.findIndex((stride) => stride < 0);
  if (backwards >= 0) {
    // Runs are copied forwards, so the heap's side takes over the reversal.
    const [last, from, to] = [view.sizes[backwards] - 1, view.strides[backwards], heapStrides[backwards]];
    const forwards = restrided(view, view.sizes, view.strides.with(backwards, -from), offset + last * from);
    return load(at + last * to, forwards, heapStrides.with(backwards, -to));
  }
  const axes = axesOf(view, heapStrides);
  if (data instanceof Uint8Array) return copyRuns(heapBytes, 4 * at, data, offset, axes);
  if (!needsStaging(axes)) return copyRuns(heap, at, data, offset, axes);
  const [outside, inside] = throughStaging(axes);
  copyRuns(heap, STAGING, data, offset, outside);
  rearrange(at, STAGING, inside);
}

export function store(view: View, at: number, layout?: Shape): void {
  const { data, offset } = view;
  if (isOneRun(view, layout)) return data.set(heap.subarray(at, at + numelOf(view.sizes)), offset);
  const axes = axesOf(view, layout ?? contiguousStrides(view.sizes));
  if (data instanceof Uint8Array) return copyRuns(data, offset, heapBytes, 4 * at, reversed(axes));
  if (!needsStaging(axes)) return copyRuns(data, offset, heap, at, reversed(axes));
  const [outside, inside] = throughStaging(axes);
  rearrange(STAGING, at, reversed(inside));
  copyRuns(data, offset, heap, STAGING, reversed(outside));
}
