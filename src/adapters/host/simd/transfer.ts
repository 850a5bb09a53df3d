/** Moves blocks of any layout into the heap and out of it. A block has at most `BLOCK` elements. */
import type { Shape } from '../../../at/core/shape.js';
import { contiguousStrides } from '../../../at/core/strides.js';
import { STAGING, heap, heapBytes } from './heap.js';
import { type Axis, merged, rearrange, walk } from './rearrange.js';
import { LONG_RUN, type View, restrided } from './view.js';

type Data = View['data'];

/** From this length on, `set` beats a loop. */
const SHORT_RUN = 40;

export function copyRuns(target: Data, targetAt: number, source: Data, sourceAt: number, axes: readonly Axis[]): void {
  const { size, from: fromStep, to: toStep } = axes[0];
  if (fromStep === 1 && toStep === 1 && size >= SHORT_RUN) {
    walk(axes, 1, sourceAt, targetAt, (from, to) => target.set(source.subarray(from, from + size), to));
    return;
  }
  walk(axes, 1, sourceAt, targetAt, (from, to) => {
    for (let i = 0; i < size; i++) target[to + i * toStep] = source[from + i * fromStep];
  });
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

export function load(at: number, view: View, heapStrides: Shape = contiguousStrides(view.sizes)): void {
  const { data, offset } = view;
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

export function store(view: View, at: number, heapStrides: Shape = contiguousStrides(view.sizes)): void {
  const { data, offset } = view;
  const axes = axesOf(view, heapStrides);
  if (data instanceof Uint8Array) return copyRuns(data, offset, heapBytes, 4 * at, reversed(axes));
  if (!needsStaging(axes)) return copyRuns(data, offset, heap, at, reversed(axes));
  const [outside, inside] = throughStaging(axes);
  rearrange(STAGING, at, reversed(inside));
  copyRuns(data, offset, heap, STAGING, reversed(outside));
}
