// Large real matrices are eliminated a panel of columns at a time, which leaves most of the work to matrix products.
import { type Tensor, permuted, prims, viewOf } from '../../../core/index.js';
import { batched, elementsOf } from './batches.js';
import { cholesky, lu, solveTriangular } from './elimination.js';

type Span = readonly [start: number, end: number];

const PANEL = 48;

export const needsPanels = (a: Tensor): boolean => !a.dtype.is_complex && Math.min(a.size(-2), a.size(-1)) > 2 * PANEL;

const panelsOf = (count: number): Span[] =>
  Array.from({ length: Math.ceil(count / PANEL) }, (_, i) => [i * PANEL, Math.min(count, (i + 1) * PANEL)]);

function block(a: Tensor, [top, bottom]: Span, [left, right]: Span = [0, a.sizes[1]]): Tensor {
  return viewOf(a, [bottom - top, right - left], a.strides, a.offset + top + left * a.strides[1]);
}

/** `target -= a @ b`, transposed so that the result is written row by row. */
function subtractProduct(target: Tensor, a: Tensor, b: Tensor): void {
  if (a.numel() === 0 || b.numel() === 0) return;
  const [out, left, right] = [target, b, a].map((matrix) => permuted(matrix, [1, 0]));
  prims.matmul(out, left, right, { alpha: -1, beta: 1, addend: out });
}

export function solveByPanels(b: Tensor, a: Tensor, upper: boolean, unitDiagonal: boolean): void {
  const n = a.sizes[0];
  const panels = panelsOf(n);
  for (const panel of upper ? panels.toReversed() : panels) {
    const solved: Span = upper ? [panel[1], n] : [0, panel[0]];
    subtractProduct(block(b, panel), block(a, panel, solved), block(b, solved));
    batched(solveTriangular, block(b, panel), block(a, panel, panel), upper, unitDiagonal);
  }
}

export function choleskyByPanels(a: Tensor, info: Tensor): void {
  const [n, failure] = [a.sizes[0], elementsOf(info)];
  for (const panel of panelsOf(n)) {
    const [done, below]: Span[] = [
      [0, panel[0]],
      [panel[0], n],
    ];
    subtractProduct(block(a, below, panel), block(a, below, done), permuted(block(a, panel, done), [1, 0]));
    batched(cholesky, block(a, below, panel), info);
    if (failure[0] === 0) continue;
    failure[0] += panel[0];
    return;
  }
}

/** Applies some of the pivots to the column that starts at `top`. */
function swapWithin(elements: Float64Array, top: number, pivots: Float64Array, start: number, end: number): void {
  for (let i = start; i < end; i++) {
    const other = top + (pivots[i] | 0) - 1;
    const held = elements[top + i];
    elements[top + i] = elements[other];
    elements[other] = held;
  }
}

export function luByPanels(a: Tensor, pivots: Tensor, info: Tensor): void {
  const [rows, columns] = a.sizes;
  const [elements, swaps, failure] = [a, pivots, info].map((matrix) => elementsOf(matrix));
  for (const panel of panelsOf(Math.min(rows, columns))) {
    const [start, end] = panel;
    const [right, below]: Span[] = [
      [end, columns],
      [end, rows],
    ];
    const failedBefore = failure[0];
    // A last panel may be small, but the rounding that small matrices get is not for it.
    batched(lu, block(a, [start, rows], panel), block(pivots, panel), info, false);
    if (failedBefore === 0 && failure[0] > 0) failure[0] += start;
    for (let i = start; i < end; i++) swaps[i] += start;
    for (let j = 0; j < columns; j++) if (j < start || j >= end) swapWithin(elements, j * rows, swaps, start, end);
    batched(solveTriangular, block(a, panel, right), block(a, panel, panel), false, true);
    subtractProduct(block(a, below, right), block(a, below, panel), block(a, panel, right));
  }
}
