/** Cuts a batched product of any size and layout into blocks that fit the heap. */
import type { Epilogue } from '../../../at/core/primitives/network.js';
import { type Shape, numelOf } from '../../../at/core/shape.js';
import { broadcastStrides } from '../../../at/core/strides.js';
import type { Tensor } from '../../../at/core/tensor.js';
import { formatOf } from './convert.js';
import { FEW_ROWS, NO_ADDEND, PANEL, type RightOperand, matricesAt, multiply } from './gemm/index.js';
import { BLOCK, FIRST, RESULT, SECOND, THIRD, inHeap, roundUp, wordsOf } from './heap.js';
import { threadCount } from './threads.js';
import { load, store } from './transfer.js';
import { CHUNK, type View, boxOf, forEachBox, reading, restrided, tileOf, writing } from './view.js';
import type { Format } from './wasm/lanes.js';
import { formatOfWeight, homeOf } from './weights.js';

const MAX_DEPTH = 4096;
const MAX_ROWS = 512;

const swapLast = (values: Shape): Shape =>
  values.toSpliced(-2, 2, values[values.length - 1], values[values.length - 2]);

export const transposed = (view: View): View =>
  restrided(view, swapLast(view.sizes), swapLast(view.strides), view.offset);

const isColumnMajor = ({ sizes, strides }: View): boolean =>
  strides.at(-2) === 1 && (strides.at(-1) !== 1 || sizes.at(-1) === 1);

/** The strides of matrices of `sizes` that follow each other in the heap, with rows `pitch` apart. */
export function pitched(sizes: Shape, pitch: number): Shape {
  const strides = sizes.map(() => 1);
  for (let dim = sizes.length - 2, step = pitch; dim >= 0; step *= sizes[dim--]) strides[dim] = step;
  return strides;
}

/** A box of the batch, less its last dimensions along which every one of `views` repeats the same matrix. */
export function distinctIn(box: Shape, ...views: View[]): Shape {
  const last = box.findLastIndex((size, dim) => size > 1 && views.some(({ strides }) => strides[dim] !== 0));
  return box.map((size, dim) => (dim > last ? 1 : size));
}

/** How many matrices of `size` elements go through the heap together. Threads need more to share out. */
export const matricesPerBlock = (size: number): number => (threadCount() > 1 ? 4 * CHUNK : CHUNK / 2) / size;

/** Copies right operands to the heap in the layout that they have. */
export function loadRight(at: number, b: View): RightOperand {
  const layout = isColumnMajor(b) ? 'columns' : 'rows';
  const lines = layout === 'rows' ? b : transposed(b);
  const [count, pitch] = lines.sizes.slice(-2);
  load(at, lines);
  return { at, pitch, step: count * pitch, layout, format: formatOf(b.dtype).lanes };
}

/** Right operands that lie in the current heap, along the batch's last dimension. */
function inPlace(b: View, format: Format): RightOperand {
  const { data, dtype, strides, offset } = b;
  const layout = isColumnMajor(b) ? 'columns' : 'rows';
  const pitch = strides[strides.length - (layout === 'rows' ? 2 : 1)];
  const at = (data.byteOffset + offset * dtype.itemsize) / 4;
  return { at, pitch, step: strides.at(-3) ?? 0, layout, format };
}

/** The rows, columns and depth of a block, of which each operand has at most `room` elements. */
function blockSizes(rows: number, b: View, room: number, isInPlace: boolean): number[] {
  const [depth, columns] = b.sizes.slice(-2);
  // An operand that is read only once goes through in pieces that stay in the processor's cache.
  const isStreamed = rows <= FEW_ROWS && !isInPlace;
  if (isStreamed && !isColumnMajor(b)) {
    const width = Math.min(columns, MAX_DEPTH);
    return [rows, width, Math.min(depth, Math.floor(CHUNK / width))];
  }
  const blockDepth = Math.min(depth, rows > FEW_ROWS ? (MAX_DEPTH * room) / BLOCK : 4 * MAX_DEPTH);
  const blockRows = Math.min(rows, MAX_ROWS, Math.floor(room / blockDepth));
  const fitting = Math.min(room / blockRows, isInPlace ? Infinity : (isStreamed ? CHUNK : room) / blockDepth);
  return [blockRows, Math.min(columns, Math.max(1, Math.floor(fitting / PANEL)) * PANEL), blockDepth];
}

interface Operands {
  readonly out: View;
  readonly a: View;
  readonly b: View;
  readonly addend: View | null;
  readonly alpha: number;
  readonly beta: number;
}

/** With `stored`, `b` lies in the current heap in that format. */
function multiplyByBlocks({ out, a, b, addend, alpha, beta }: Operands, stored: Format | undefined): void {
  const isInPlace = stored !== undefined;
  const [batch, [height, depth]] = [out.sizes.slice(0, -2), a.sizes.slice(-2)];
  const words = wordsOf(out.dtype);
  // Each heap of weights has scratch regions of its own, so few of their pages should ever be touched.
  const room = BLOCK / (isInPlace ? 4 : words);
  const [blockRows, blockColumns, blockDepth] = blockSizes(height, b, room, isInPlace);
  const padded = roundUp(blockColumns, PANEL);
  const width = Math.min(out.sizes[out.sizes.length - 1], Math.floor(room / blockRows / padded) * blockColumns);
  const largest = Math.max(
    blockRows * blockDepth,
    isInPlace ? 0 : blockDepth * padded,
    blockRows * roundUp(width, PANEL),
  );
  const tile = tileOf(batch, Math.min(matricesPerBlock(largest), (isInPlace && batch.at(-1)) || Infinity));
  const isBias = addend?.sizes.slice(0, -1).every((size, dim) => size === 1 || addend.strides[dim] === 0);

  forEachBox(out.sizes, [...tile, blockRows, width], (starts, sizes) => {
    const [corner, box] = [starts.slice(0, -2), sizes.slice(0, -2)];
    const [row, column, columns] = [starts[box.length], starts[box.length + 1], sizes[box.length + 1]];
    // Matrices that share their right operand make one taller product.
    const distinct = distinctIn(box, b);
    const count = numelOf(distinct);
    const rows = numelOf(sizes) / columns / count;
    const pitch = roundUp(columns, PANEL);
    const layout = pitched(sizes, pitch);
    let added = NO_ADDEND;
    if (addend !== null) {
      added = isBias ? matricesAt(THIRD, 1, 0) : matricesAt(RESULT, rows, pitch);
      load(added.at, boxOf(addend, starts, isBias ? sizes.map(() => 1).with(-1, columns) : sizes), layout);
    }
    for (let k = 0; k < depth; k += blockDepth) {
      const part = Math.min(blockDepth, depth - k);
      load(FIRST, boxOf(a, [...corner, row, k], sizes.with(-1, part)));
      for (let j = 0; j < columns; j += blockColumns) {
        const across = Math.min(blockColumns, columns - j);
        const right = boxOf(b, [...corner, k, column + j], [...distinct, part, across]);
        const c = matricesAt(RESULT + j * words, rows, pitch);
        multiply({
          count,
          rows,
          depth: part,
          columns: across,
          a: matricesAt(FIRST, rows, part),
          b: isInPlace ? inPlace(right, stored) : loadRight(SECOND, right),
          c,
          alpha,
          beta: k === 0 ? beta : 1,
          addend: k === 0 ? { at: added.at + j * words, pitch: added.pitch, step: added.step } : c,
        });
      }
    }
    store(boxOf(out, starts, sizes), RESULT, layout);
  });
}

/** The addend may be exactly `out`. */
export function matmul(out: Tensor, a: Tensor, b: Tensor, epilogue?: Epilogue): void {
  const { sizes } = out;
  const addend = epilogue !== undefined && epilogue.beta !== 0 ? epilogue.addend : null;
  const added = addend && restrided(reading(addend), sizes, broadcastStrides(addend, sizes), addend.offset);
  // A panel is 16 columns wide, so a narrow product is computed as its transpose.
  const flips = out.size(-1) < PANEL && out.size(-2) > out.size(-1);
  const turned = flips ? transposed : (view: View): View => view;
  const [left, right] = flips ? [b, a] : [a, b];
  const operands = {
    a: turned(reading(left)),
    b: turned(reading(right)),
    addend: added && turned(added),
    out: turned(writing(out)),
    alpha: epilogue?.alpha ?? 1,
    beta: added ? (epilogue as Epilogue).beta : 0,
  };
  const home = right.strides.includes(1, -2) ? homeOf(operands.b.data) : undefined;
  inHeap(home, () => multiplyByBlocks(operands, home && formatOfWeight(right)));
}
