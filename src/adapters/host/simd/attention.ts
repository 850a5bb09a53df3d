/** Attention for a block of queries at a time, so that the scores never leave the heap. */
import type { Attention } from '../../../at/core/primitives/network.js';
import { broadcastStrides } from '../../../at/core/strides.js';
import type { Tensor } from '../../../at/core/tensor.js';
import { FEW_ROWS, NO_ADDEND, PANEL, type RightOperand, multiply, pack } from './gemm.js';
import { BLOCK, FIFTH, FIRST, FOURTH, RESULT, SECOND, THIRD, roundUp } from './heap.js';
import { loadRight, matrixAt, transposed } from './matmul.js';
import { attentionWeights } from './rows.js';
import { load, store } from './transfer.js';
import { type View, boxOf, forEachIndex, reading, writing } from './view.js';

export const MAX_FEATURES = 4096;
/** Few enough that a causal block skips most of the keys that it cannot see. */
const QUERIES = 32;

const [KEYS, VALUES, SCORES] = [THIRD, FOURTH, FIFTH];

/** Gives the block of `matrix` that starts at a key, and loads it only if another was loaded last. */
function blocksOf(
  matrix: View,
  keyDim: 0 | 1,
  blockKeys: number,
  at: number,
  isReused: boolean,
): (key: number) => RightOperand {
  let loadedKey = -1;
  let operand: RightOperand;
  return (key) => {
    if (key === loadedKey) return operand;
    loadedKey = key;
    const sizes = matrix.sizes.with(keyDim, Math.min(blockKeys, matrix.sizes[keyDim] - key));
    operand = loadRight(isReused ? SECOND : at, boxOf(matrix, [0, 0].with(keyDim, key), sizes));
    if (isReused) operand = pack({ at, pitch: roundUp(sizes[0], 4) * PANEL }, operand, sizes[0], sizes[1]);
    return operand;
  };
}

function attend(out: View, query: View, key: View, value: View, bias: View | null, { scale, causal }: Attention): void {
  const [queries, features] = query.sizes;
  const [keys, width] = value.sizes;
  const blockKeys = PANEL * Math.floor(BLOCK / PANEL / roundUp(Math.max(features, width), PANEL));
  const keysFrom = blocksOf(transposed(key), 1, blockKeys, KEYS, queries > FEW_ROWS);
  const valuesFrom = blocksOf(value, 0, blockKeys, VALUES, queries > FEW_ROWS);
  const blockQueries = Math.min(QUERIES, Math.floor(BLOCK / keys));
  const result = { at: RESULT, pitch: roundUp(width, PANEL) };

  for (let first = 0; first < queries; first += blockQueries) {
    const rows = Math.min(blockQueries, queries - first);
    const seen = causal ? Math.min(keys, first + rows) : keys;
    const pitch = roundUp(seen, PANEL);
    load(FIRST, boxOf(query, [first, 0], [rows, features]));
    if (bias) load(SCORES, boxOf(bias, [first, 0], [rows, seen]), [pitch, 1]);
    for (let k = 0; k < seen; k += blockKeys) {
      const [a, c] = [
        { at: FIRST, pitch: features },
        { at: SCORES + k, pitch },
      ];
      const columns = Math.min(blockKeys, seen - k);
      multiply({
        rows,
        depth: features,
        columns,
        a,
        b: keysFrom(k),
        c,
        alpha: scale,
        beta: 1,
        addend: bias ? c : NO_ADDEND,
      });
    }
    attentionWeights.run(SCORES, pitch, rows, seen, causal ? first + 1 : seen);
    for (let k = 0; k < seen; k += blockKeys) {
      const [a, depth] = [{ at: SCORES + k, pitch }, Math.min(blockKeys, seen - k)];
      multiply({
        rows,
        depth,
        columns: width,
        a,
        b: valuesFrom(k),
        c: result,
        alpha: 1,
        beta: 1,
        addend: k ? result : NO_ADDEND,
      });
    }
    store(boxOf(out, [first, 0], [rows, width]), RESULT, [result.pitch, 1]);
  }
}

export function attention(out: Tensor, query: Tensor, key: Tensor, value: Tensor, how: Attention): void {
  const scores = query.sizes.with(-1, key.size(-2));
  const bias = how.bias && { ...reading(how.bias), sizes: scores, strides: broadcastStrides(how.bias, scores) };
  const views = [writing(out), reading(query), reading(key), reading(value)];
  forEachIndex(out.sizes.slice(0, -2), (index) => {
    const [result, queries, keys, values] = views.map((view) => matrixAt(view, index));
    attend(result, queries, keys, values, bias && matrixAt(bias, index), how);
  });
}
