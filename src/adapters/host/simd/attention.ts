/** Attention for some heads and a block of their queries at a time, so that the scores never leave the heap. */
import type { Attention } from '../../../at/core/primitives/network.js';
import { type Shape, numelOf } from '../../../at/core/shape.js';
import { broadcastStrides } from '../../../at/core/strides.js';
import type { Tensor } from '../../../at/core/tensor.js';
import { formatOf } from './convert.js';
import { lanesBefore } from './fold.js';
import { NO_ADDEND, PANEL, type RightOperand, matricesAt, multiply, pack } from './gemm/index.js';
import { BLOCK, FIFTH, FIRST, FOURTH, RESULT, SECOND, THIRD, roundUp, wordsOf } from './heap.js';
import { distinctIn, loadRight, matricesPerBlock, pitched, transposed } from './matmul.js';
import { exponentiate, largestIn } from './rows.js';
import { runTasks } from './threads.js';
import { load, store } from './transfer.js';
import { type View, boxOf, forEachBox, reading, restrided, tileOf, writing } from './view.js';
import { loop } from './wasm/control.js';
import { Kernel, variants } from './wasm/kernel.js';
import type { Lanes } from './wasm/lanes.js';
import { Int, Pointer, pointerTo } from './wasm/values.js';

export const MAX_FEATURES = 4096;
/** Few enough that a causal block skips most of the keys that it cannot see. */
const QUERIES = 32;
/** Turning one score into a weight takes as long as this many multiplications in a product. */
const SOFTMAX_COST = 32;

const [KEYS, VALUES, SCORES] = [THIRD, FOURTH, FIFTH];

/** Softmax in place over the first `seen + row` scores in each row of a head. The others, and a row of -∞, give 0. */
const weighScores = variants(
  (lanes: Lanes) =>
    new Kernel([Int, Pointer, Int, Int, Int, Int], (head, _workspace, pitch, rows, length, seen) =>
      loop(0, rows, 1, (row) => {
        const scores = pointerTo(SCORES, lanes).plus(head.mul(rows).add(row).mul(pitch));
        const count = seen.add(row).min(length);
        const largest = largestIn(scores, count);
        const sum = exponentiate(scores, scores, count, largest.unless(largest.eq(-Infinity)));
        const scale = sum.like(1).div(sum).unless(sum.eq(0));
        loop(0, length, lanes.count, (i) =>
          scores.plus(i).store(
            scores
              .plus(i)
              .load()
              .mul(scale)
              .and(lanesBefore(count, i, lanes.count)),
          ),
        );
      }),
    ),
);

/** Gives the block of `heads` that starts at a key, and loads it only if another was loaded last. */
function blocksOf(
  heads: View,
  keyDim: -1 | -2,
  blockKeys: number,
  at: number,
  isReused: boolean,
): (key: number) => RightOperand {
  let loadedKey = -1;
  let operand: RightOperand;
  return (key) => {
    if (key === loadedKey) return operand;
    loadedKey = key;
    const sizes = heads.sizes.with(keyDim, Math.min(blockKeys, (heads.sizes.at(keyDim) as number) - key));
    operand = loadRight(isReused ? SECOND : at, boxOf(heads, sizes.map(() => 0).with(keyDim, key), sizes));
    const [depth, columns] = sizes.slice(-2);
    if (isReused) operand = pack(at, operand, numelOf(sizes) / depth / columns, depth, columns);
    return operand;
  };
}

export function attention(out: Tensor, query: Tensor, key: Tensor, value: Tensor, how: Attention): void {
  const [[queries, features], [keys, width]] = [query.sizes.slice(-2), value.sizes.slice(-2)];
  const [batch, scoreSizes] = [out.sizes.slice(0, -2), query.sizes.with(-1, keys)];
  const bias =
    how.bias && restrided(reading(how.bias), scoreSizes, broadcastStrides(how.bias, scoreSizes), how.bias.offset);
  const [allQueries, allKeys, allValues, results] = [reading(query), reading(key), reading(value), writing(out)];
  const words = wordsOf(out.dtype);
  const [room, widest] = [BLOCK / words, roundUp(Math.max(features, width), PANEL)];
  const blockKeys = PANEL * Math.floor(room / PANEL / widest);
  const blockQueries = Math.min(queries, QUERIES, Math.floor(room / keys));
  const [keySize, scoreSize] = [roundUp(keys, PANEL) * widest, blockQueries * Math.max(roundUp(keys, PANEL), widest)];
  // Heads that share their keys go together, and their queries become the rows of one product.
  const sharing = numelOf(batch) / numelOf(distinctIn(batch, allKeys, allValues));
  const tile = tileOf(batch, Math.min(sharing * Math.max(1, matricesPerBlock(keySize)), room / 4 / scoreSize));

  forEachBox(batch, tile, (corner, box) => {
    const distinct = distinctIn(box, allKeys, allValues);
    const [heads, count] = [numelOf(box), numelOf(distinct)];
    const isReused = queries > blockQueries;
    const keysFrom = blocksOf(
      transposed(boxOf(allKeys, corner, [...distinct, keys, features])),
      -1,
      blockKeys,
      KEYS,
      isReused,
    );
    const valuesFrom = blocksOf(boxOf(allValues, corner, [...distinct, keys, width]), -2, blockKeys, VALUES, isReused);

    for (let first = 0; first < queries; first += blockQueries) {
      const height = Math.min(blockQueries, queries - first);
      const seen = how.causal ? Math.min(keys, first + height) : keys;
      const [rows, pitch] = [(height * heads) / count, roundUp(seen, PANEL)];
      const blockOf = (view: View, columns: number): View => boxOf(view, [...corner, first], [...box, height, columns]);
      const layoutOf = (rowPitch: number): Shape => pitched([...box, height, 1], rowPitch);
      const scoresFrom = (k: number) => matricesAt(SCORES + k * words, rows, pitch);
      load(FIRST, blockOf(allQueries, features));
      if (bias) load(SCORES, blockOf(bias, seen), layoutOf(pitch));
      for (let k = 0; k < seen; k += blockKeys) {
        const [a, b, c] = [matricesAt(FIRST, rows, features), keysFrom(k), scoresFrom(k)];
        const [columns, addend] = [Math.min(blockKeys, seen - k), bias ? c : NO_ADDEND];
        multiply({ count, rows, depth: features, columns, a, b, c, alpha: how.scale, beta: 1, addend });
      }
      const weighing = [pitch, height, seen, how.causal ? first + 1 : seen];
      runTasks(weighScores(formatOf(out.dtype).lanes), heads, heads * height * seen * SOFTMAX_COST, weighing);
      const c = matricesAt(RESULT, rows, roundUp(width, PANEL));
      for (let k = 0; k < seen; k += blockKeys) {
        const [a, b] = [scoresFrom(k), valuesFrom(k)];
        const [depth, addend] = [Math.min(blockKeys, seen - k), k ? c : NO_ADDEND];
        multiply({ count, rows, depth, columns: width, a, b, c, alpha: 1, beta: 1, addend });
      }
      store(blockOf(results, width), RESULT, layoutOf(c.pitch));
    }
  });
}
