/** Cuts a batched product of any size and layout into blocks that fit the heap. */
import type { Epilogue } from '../../../at/core/primitives/network.js';
import type { Shape } from '../../../at/core/shape.js';
import type { Storage } from '../../../at/core/storage.js';
import { broadcastStrides } from '../../../at/core/strides.js';
import type { Tensor } from '../../../at/core/tensor.js';
import { FEW_ROWS, NO_ADDEND, PANEL, type RightOperand, type Rows, multiply, pack } from './gemm.js';
import { BLOCK, FIRST, RESULT, SECOND, THIRD, roundUp } from './heap.js';
import { load, store } from './transfer.js';
import {
  CHUNK,
  type View,
  boxOf,
  dot,
  forEachBox,
  forEachIndex,
  permuted,
  reading,
  restrided,
  writing,
} from './view.js';
import { cached } from './weight-cache.js';

const MAX_DEPTH = 4096;
const MAX_ROWS = 512;
const MIN_CACHED = 2 ** 12;

/** The matrix at one index of the batch. */
export function matrixAt(view: View, index: Shape): View {
  return restrided(view, view.sizes.slice(-2), view.strides.slice(-2), view.offset + dot(index, view.strides));
}

export const transposed = (matrix: View): View => permuted(matrix, [1, 0]);

const isColumnMajor = ({ sizes, strides }: View): boolean => strides[0] === 1 && (strides[1] !== 1 || sizes[1] === 1);

/** Copies a right operand to the heap in the layout that it has. */
export function loadRight(at: number, b: View): RightOperand {
  const layout = isColumnMajor(b) ? 'columns' : 'rows';
  const lines = layout === 'rows' ? b : transposed(b);
  load(at, lines);
  return { at, pitch: lines.sizes[1], layout };
}

/** The whole of `b` in packed form, if the cache has it or takes it. */
function packedWeight(storage: Storage, b: View): Rows | null {
  const [depth, columns] = b.sizes;
  if (depth * columns < MIN_CACHED || columns < PANEL) return null;
  const pitch = roundUp(depth, 4) * PANEL;
  const at = cached(storage, b, pitch * Math.ceil(columns / PANEL), (start) => {
    forEachBox(b.sizes, [MAX_DEPTH, BLOCK / MAX_DEPTH], (starts, sizes) => {
      const target = packedBlock({ at: start, pitch }, starts[0], starts[1]);
      pack(target, loadRight(SECOND, boxOf(b, starts, sizes)), sizes[0], sizes[1]);
    });
  });
  return at === null ? null : { at, pitch };
}

function packedBlock({ at, pitch }: Rows, row: number, column: number): RightOperand {
  return { at: at + (column / PANEL) * pitch + row * PANEL, pitch, layout: 'packed' };
}

/** The rows, columns and depth of a block. */
function blockSizes(rows: number, b: View, isPacked: boolean): number[] {
  const [depth, columns] = b.sizes;
  const panels = (count: number): number => Math.max(1, Math.floor(count / PANEL)) * PANEL;
  // An operand that is read only once goes through in pieces that stay in the processor's cache.
  const isStreamed = rows <= FEW_ROWS && !isPacked;
  if (isStreamed && !isColumnMajor(b)) {
    const width = Math.min(columns, MAX_DEPTH);
    return [rows, width, Math.max(8, Math.floor(CHUNK / width))];
  }
  const blockDepth = Math.min(depth, MAX_DEPTH);
  const blockRows = Math.min(rows, MAX_ROWS, Math.floor(BLOCK / blockDepth));
  const room = isPacked ? Infinity : (isStreamed ? CHUNK : BLOCK) / blockDepth;
  return [blockRows, panels(Math.min(room, BLOCK / blockRows)), blockDepth];
}

function multiplyMatrices(
  out: View,
  a: View,
  b: View,
  packed: Rows | null,
  addend: View | null,
  alpha: number,
  beta: number,
): void {
  const depth = a.sizes[1];
  const [blockRows, blockColumns, blockDepth] = blockSizes(a.sizes[0], b, packed !== null);
  const width = Math.floor(BLOCK / blockRows / roundUp(blockColumns, PANEL)) * blockColumns;
  forEachBox(out.sizes, [blockRows, width], (starts, sizes) => {
    const [rows, columns] = sizes;
    const pitch = roundUp(columns, PANEL);
    let added = NO_ADDEND;
    if (addend !== null) {
      added = addend.strides[0] === 0 ? { at: THIRD, pitch: 0 } : { at: RESULT, pitch };
      load(added.at, boxOf(addend, starts, [added.pitch ? rows : 1, columns]), [pitch, 1]);
    }
    for (let k = 0; k < depth; k += blockDepth) {
      const count = Math.min(blockDepth, depth - k);
      load(FIRST, boxOf(a, [starts[0], k], [rows, count]));
      for (let j = 0; j < columns; j += blockColumns) {
        const [column, across] = [starts[1] + j, Math.min(blockColumns, columns - j)];
        const c = { at: RESULT + j, pitch };
        multiply({
          rows,
          depth: count,
          columns: across,
          a: { at: FIRST, pitch: count },
          b: packed ? packedBlock(packed, k, column) : loadRight(SECOND, boxOf(b, [k, column], [count, across])),
          c,
          alpha,
          beta: k === 0 ? beta : 1,
          addend: k === 0 ? { at: added.at + j, pitch: added.pitch } : c,
        });
      }
    }
    store(boxOf(out, starts, sizes), RESULT, [pitch, 1]);
  });
}

export function matmul(out: Tensor, a: Tensor, b: Tensor, epilogue?: Epilogue): void {
  const { sizes } = out;
  const rank = sizes.length;
  const alpha = epilogue?.alpha ?? 1;
  const addend = epilogue !== undefined && epilogue.beta !== 0 ? epilogue.addend : null;
  const added = addend && restrided(reading(addend), sizes, broadcastStrides(addend, sizes), addend.offset);
  const beta = added ? (epilogue as Epilogue).beta : 0;
  // A panel is 16 columns wide, so a narrow product is computed as its transpose.
  const flip = sizes[rank - 1] < PANEL && sizes[rank - 2] > sizes[rank - 1];
  const right = flip ? a : b;
  const lefts = reading(flip ? b : a);
  const rights = reading(right);
  const outs = writing(out);
  // Planning for a batch would add a tenth to a layer that decodes one token.
  if (rank === 2 && !flip) {
    return multiplyMatrices(outs, lefts, rights, packedWeight(b.storage, rights), added, alpha, beta);
  }
  const batch = sizes.slice(0, -2);
  const matrix = (view: View, index: Shape): View => (flip ? transposed(matrixAt(view, index)) : matrixAt(view, index));
  const isWeight = batch.every((size, dim) => size === 1 || right.strides[dim] === 0);
  const packed = isWeight ? packedWeight(right.storage, matrix(rights, [])) : null;
  forEachIndex(batch, (index) => {
    const operands = [matrix(outs, index), matrix(lefts, index), matrix(rights, index)] as const;
    multiplyMatrices(...operands, packed, added && matrix(added, index), alpha, beta);
  });
}
