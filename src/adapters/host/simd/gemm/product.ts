/** What the kernels of a matrix product share: its description, and its division into tasks. */
import { ZEROS, roundUp } from '../heap.js';
import { runTasks } from '../threads.js';
import { loop } from '../wasm/control.js';
import { type AnyKernel, Kernel } from '../wasm/kernel.js';
import { F64, type Format } from '../wasm/lanes.js';
import { Double, Int, Pointer, type Vec, pointerTo } from '../wasm/values.js';

/** The rows of a result are written up to a multiple of this many columns. */
export const PANEL = 16;

/** Row-major matrices in the heap. `pitch` leads to the next row and `step` to the next matrix, both in elements. */
export interface Matrices {
  readonly at: number;
  readonly pitch: number;
  readonly step: number;
}

/**
 * Where element (k, j) of a right operand is, counted from `at`.
 * - `rows`: `k * pitch + j`
 * - `columns`: `j * pitch + k`
 * - `packed`: as `pack` leaves it, in panels that start at `j * pitch`
 * - `tables`: `ROW_TABLE[k] + COLUMN_TABLE[j]`, which is how a convolution reads an image without unfolding it
 */
export type Layout = 'rows' | 'columns' | 'packed' | 'tables';

export interface RightOperand extends Matrices {
  readonly layout: Layout;
  /** How its elements are stored. The other matrices hold the lanes that these are widened to. */
  readonly format: Format;
}

/** `c = alpha * a @ b + beta * addend`, for each of `count` matrices. */
export interface Product {
  readonly count: number;
  readonly rows: number;
  readonly depth: number;
  readonly columns: number;
  readonly a: Matrices;
  readonly b: RightOperand;
  readonly c: Matrices;
  readonly alpha: number;
  readonly beta: number;
  /** It may be `c` itself. */
  readonly addend: Matrices;
}

export const NO_ADDEND: Matrices = { at: ZEROS, pitch: 0, step: 0 };

/** Matrices of `rows` rows, one after another. */
export const matricesAt = (at: number, rows: number, pitch: number): Matrices => ({ at, pitch, step: rows * pitch });

/** One matrix, inside a kernel. */
export interface Operand {
  readonly start: Pointer;
  readonly pitch: Int;
}

export const lineOf = ({ start, pitch }: Operand, index: Int): Pointer => start.plus(index.mul(pitch));

/** The columns from `first` to `end` of one product, inside a kernel. */
export interface Piece {
  readonly workspace: Pointer;
  readonly first: Int;
  readonly end: Int;
  readonly rows: Int;
  readonly depth: Int;
  readonly a: Operand;
  readonly b: Operand;
  readonly c: Operand;
  readonly addend: Operand;
  readonly alpha: Vec;
  readonly beta: Vec;
}

/** A kernel that computes a task's pieces. `launch` passes its arguments. */
export function productKernel(format: Format, compute: (piece: Piece) => void): AnyKernel {
  const { lanes } = format;
  const parameters = [Int, Pointer, Double, Double, ...Array<typeof Int>(19).fill(Int)] as const;
  return new Kernel(parameters, (task, workspace, wideAlpha, wideBeta, ...integers) => {
    const [group, width, cuts, count, rows, depth, columns, ...places] = integers;
    const [alpha, beta] = [wideAlpha, wideBeta].map((x) => (lanes === F64 ? x : x.to(lanes).shuffle([0, 0, 0, 0])));
    const batch = task.div(cuts);
    const first = task.sub(batch.mul(cuts)).mul(width);
    const end = first.add(width).min(columns);
    loop(batch.mul(group), batch.add(1).mul(group).min(count), 1, (index) => {
      const [a, b, c, addend] = [lanes, format, lanes, lanes].map((own, i) => {
        const [bytes, pitch, step] = places.slice(3 * i);
        return { start: pointerTo(0, own).plusBytes(bytes).plus(index.mul(step)), pitch };
      });
      compute({ workspace: workspace.as(lanes), first, end, rows, depth, a, b, c, addend, alpha, beta });
    });
  });
}

/** The multiplications in a task: enough to hide the cost of a call, and few enough to share out evenly. */
const TASK_COST = 2 ** 18;

/** Runs a product's kernel, in tasks of at least `leastWidth` columns. No result depends on how they are cut. */
export function launch(kernel: AnyKernel, product: Product, leastWidth = 1): void {
  const { count, rows, depth, columns, a, b, c, addend } = product;
  // Reading `b` costs as much as four rows do.
  const columnCost = Math.max(rows, 4) * depth;
  const width = roundUp(Math.min(columns, Math.max(leastWidth, TASK_COST / columnCost)), PANEL);
  const [cuts, group] = [Math.ceil(columns / width), Math.min(count, Math.ceil(TASK_COST / (width * columnCost)))];
  const args = [product.alpha, product.beta, group, width, cuts, count, rows, depth, columns];
  // In bytes, since a 16-bit operand may start in the middle of a word.
  for (const { at, pitch, step } of [a, b, c, addend]) args.push(4 * at, pitch, step);
  runTasks(kernel, cuts * Math.ceil(count / group), count * columns * columnCost, args);
}
