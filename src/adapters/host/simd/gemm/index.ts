/** The matrix product within the heap. Each kernel is written once, for any format of `b`. */
import { roundUp } from '../heap.js';
import { threadCount } from '../threads.js';
import { launchDots, multiplyByDots, multiplyByStreams } from './lines.js';
import { NO_ADDEND, PANEL, type Product, type RightOperand, launch } from './product.js';
import { multiplyByTiles, packPanels } from './tiles.js';

export { type Matrices, NO_ADDEND, PANEL, type RightOperand, matricesAt } from './product.js';

/** Up to this many rows, the right operand is not worth packing. */
export const FEW_ROWS = 8;

export function multiply(product: Product): void {
  const { layout, format } = product.b;
  if (product.rows > FEW_ROWS || layout === 'tables' || layout === 'packed')
    launch(multiplyByTiles(format)(layout), product);
  else if (layout === 'columns') launchDots(multiplyByDots(format), product);
  // Narrow tasks would read each row in runs too short for the processor to fetch ahead.
  else launch(multiplyByStreams(format), product, product.columns / threadCount());
}

/** Packs `count` matrices at `at`, for use in several products. */
export function pack(at: number, b: RightOperand, count: number, depth: number, columns: number): RightOperand {
  const pitch = roundUp(depth, 4);
  const c = { at, pitch, step: pitch * roundUp(columns, PANEL) };
  const kernel = packPanels(b.format)(b.layout === 'rows' ? 'rows' : 'columns');
  launch(kernel, { count, rows: 1, depth, columns, a: c, b, c, alpha: 1, beta: 0, addend: NO_ADDEND });
  return { ...c, layout: 'packed', format: b.format.lanes };
}
