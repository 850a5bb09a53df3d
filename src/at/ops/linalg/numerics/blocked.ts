// Large real matrices are eliminated a panel of columns at a time, which leaves most of the work to matrix products.
import { type Tensor, permuted, prims, viewOf } from '../../../core/index.js';
import { elementsOf, onMatrices } from './batches.js';
import { cholesky, lu, solveTriangular } from './elimination.js';

type Span = readonly [start: number, end: number];

const PANEL = 48;

/** The panels that cover `count` columns. A small or complex matrix is one panel. */
function panelsOf({ dtype }: Tensor, count: number): Span[] {
  const width = dtype.is_complex || count <= 2 * PANEL ? count : PANEL;
  return Array.from({ length: Math.ceil(count / width) }, (_, i) => [i * width, Math.min(count, (i + 1) * width)]);
}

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
  const panels = panelsOf(a, n);
  for (const panel of upper ? panels.toReversed() : panels) {
    const solved: Span = upper ? [panel[1], n] : [0, panel[0]];
    subtractProduct(block(b, panel), block(a, panel, solved), block(b, solved));
    onMatrices(solveTriangular, block(b, panel), block(a, panel, panel), upper, unitDiagonal);
  }
}

export function choleskyByPanels(a: Tensor, info: Tensor): void {
  const [n, failure] = [a.sizes[0], elementsOf(info)];
  for (const panel of panelsOf(a, n)) {
    const [done, below]: Span[] = [
      [0, panel[0]],
      [panel[0], n],
    ];
    subtractProduct(block(a, below, panel), block(a, below, done), permuted(block(a, panel, done), [1, 0]));
    onMatrices(cholesky, block(a, below, panel), info);
    if (failure[0] === 0) continue;
    failure[0] += panel[0];
    return;
  }
}

export function luByPanels(a: Tensor, pivots: Tensor, info: Tensor, isSingle: boolean): void {
  const [rows, columns] = a.sizes;
  const panels = panelsOf(a, Math.min(rows, columns));
  if (panels.length === 1) return onMatrices(lu, a, pivots, info, isSingle);
  const [elements, swaps, failure] = [a, pivots, info].map((matrix) => elementsOf(matrix));
  for (const panel of panels) {
    const [start, end] = panel;
    const [right, below]: Span[] = [
      [end, columns],
      [end, rows],
    ];
    const failedBefore = failure[0];
    // A last panel may be small, but the rounding that small matrices get is not for it.
    onMatrices(lu, block(a, [start, rows], panel), block(pivots, panel), info, false);
    if (failedBefore === 0 && failure[0] > 0) failure[0] += start;
    for (let i = start; i < end; i++) swaps[i] += start;
    for (let j = 0, top = 0; j < columns; j++, top += rows) {
      for (let i = start; i < end && (j < start || j >= end); i++) {
        const [held, other] = [elements[top + i], top + swaps[i] - 1];
        elements[top + i] = elements[other];
        elements[other] = held;
      }
    }
    onMatrices(solveTriangular, block(a, panel, right), block(a, panel, panel), false, true);
    subtractProduct(block(a, below, right), block(a, below, panel), block(a, panel, right));
  }
}
