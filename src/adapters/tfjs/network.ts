import * as tf from '@tensorflow/tfjs-core';
import { type NetworkPrimitives, type Tensor, numelOf, viewOf } from '../../at/core/index.js';
import { transposed, withLast } from '../host/views.js';
import { asFloat } from './buffer.js';
import { ONLY_FLOAT, plus } from './elementwise.js';
import { expanded, load, shaped, store, withCleanEdges, withZeros } from './layout.js';
import { exp, log, scaled } from './math.js';
import { countingRow, rowExtremes, rowSums } from './reduction.js';
import { isTrue, select } from './select.js';
import { checkRoom, declineUnless, has } from './session.js';

/** A stack of matrices [batch, rows, columns], or of their transposes. */
export interface Factor {
  readonly stack: tf.Tensor;
  readonly isTransposed?: boolean;
}

/** One matrix stands for a batch that is wholly broadcast. tfjs would broadcast any other batch wrongly. */
function factorOf(view: Tensor): Factor {
  const { sizes, strides } = view;
  const isSingle = sizes.slice(0, -2).every((size, dim) => size === 1 || strides[dim] === 0);
  const matrices = isSingle ? viewOf(view, sizes.slice(-2), strides.slice(-2)) : view;
  const [rows, columns] = sizes.slice(-2);
  const [rowStride, columnStride] = strides.slice(-2);
  const isTransposed = rows > 1 && columns > 1 && rowStride < columnStride;
  const stored = isTransposed ? transposed(matrices) : matrices;
  return { stack: load(stored, [numelOf(stored.sizes.slice(0, -2)), ...stored.sizes.slice(-2)]), isTransposed };
}

const flipped = (stack: tf.Tensor): tf.Tensor => tf.transpose(stack, [0, 2, 1]);

/** A sum of more terms may be split among threads. */
const LONGEST_UNSPLIT = 1024;

/** How many terms past the last one a product with this many rows reads. */
export function overrunOf(rows: number, terms: number): number {
  // One row, or a sum long enough to be split, gets a kernel with longer tiles.
  const tile = rows === 1 || terms > LONGEST_UNSPLIT ? 128 : 32;
  return has('overrunsTiles') ? Math.ceil(terms / tile) * tile - terms : 0;
}

/** Whether tfjs may split the sums of one product, as it does where the result has too few tiles to fill a GPU. */
function maySplit(rows: number, terms: number, columns: number): boolean {
  return has('misreadsSplitSums') && terms > LONGEST_UNSPLIT && Math.ceil(rows / 32) * Math.ceil(columns / 32) <= 32;
}

/** The products, in row-major order. */
export function product(a: Factor, b: Factor): tf.Tensor {
  const [batch, height, width] = a.stack.shape;
  const terms = a.isTransposed ? height : width;
  const isSingle = b.stack.shape[0] === 1 && (batch === 1 || !a.isTransposed);
  const left = isSingle && batch > 1 ? shaped(a.stack, [1, batch * height, width]) : a.stack;
  const rows = left.size / left.shape[0] / terms;
  if (isSingle && b.isTransposed && (has('cachesWeights') || maySplit(rows, terms, b.stack.size / terms))) {
    // The product of the transposes moves a layer's input, which is smaller than its weights.
    return flipped(product({ stack: b.stack }, { stack: a.isTransposed ? left : flipped(left) }));
  }
  // The right factor is always new.
  if (isSingle && has('cachesWeights')) return tf.matMul(a.isTransposed ? flipped(left) : left, tf.clone(b.stack));
  const overrun = overrunOf(rows, terms);
  const safe = (stack: tf.Tensor, dim: number): tf.Tensor => withZeros(withCleanEdges(stack, [terms]), dim, overrun);
  return tf.matMul(
    safe(left, a.isTransposed ? 1 : 2),
    safe(b.stack, b.isTransposed ? 2 : 1),
    a.isTransposed,
    b.isTransposed,
  );
}

/** The product of views, of which both may be broadcast over the batch. */
function productOf(a: Tensor, b: Tensor): tf.Tensor {
  const result = product(factorOf(a), factorOf(b));
  const matrix = a.sizes[a.ndim - 2] * b.sizes[b.ndim - 1];
  return expanded(result, [result.size / matrix, matrix], [numelOf(a.sizes.slice(0, -2)), matrix]);
}

/** Each row's sum is at least 1 or else NaN, so `tf.div` is right here. */
function rowSoftmax(shifted: tf.Tensor): tf.Tensor {
  const weights = exp(shifted);
  return tf.div(weights, rowSums(weights));
}

export const network: Pick<NetworkPrimitives, 'matmul' | 'softmax' | 'normalize' | 'attention'> = {
  matmul(out, a, b, epilogue) {
    declineUnless(out.dtype.is_floating_point, ONLY_FLOAT);
    const result = scaled(productOf(a, b), epilogue?.alpha ?? 1);
    store(
      out,
      epilogue?.addend && epilogue.beta !== 0 ? plus(result, out.sizes, epilogue.addend, epilogue.beta) : result,
    );
  },

  softmax(out, input, dim, isLog) {
    const length = input.sizes[dim] ?? 1;
    const rows = load(withLast(input, dim), [input.numel() / length, length]);
    const shifted = tf.sub(rows, rowExtremes('max', rows));
    store(withLast(out, dim), isLog ? tf.sub(shifted, log(rowSums(exp(shifted)))) : rowSoftmax(shifted));
  },

  normalize(out, mean, rstd, input, weight, bias, eps) {
    const length = input.sizes[1];
    const rows = load(input, input.sizes);
    const centers = tf.div(rowSums(rows), length);
    const centered = tf.sub(rows, centers);
    const scales = tf.rsqrt(tf.add(tf.div(rowSums(tf.mul(centered, centered)), length), eps));
    const standard = tf.mul(centered, scales);
    const weighted = weight ? tf.mul(standard, load(weight, [length])) : standard;
    store(out, bias ? tf.add(weighted, load(bias, [length])) : weighted);
    store(mean, centers);
    store(rstd, scales);
  },

  attention(out, query, key, value, { scale, causal, bias }) {
    const [queries, keys] = [query.sizes[query.ndim - 2], key.sizes[key.ndim - 2]];
    const sizes = query.sizes.with(-1, keys);
    const count = numelOf(sizes);
    checkRoom(count);
    let scores = scaled(productOf(query, transposed(key)), scale);
    if (bias) scores = plus(scores, sizes, bias);
    scores = shaped(scores, [count / keys, keys]);
    if (causal) {
      const isSeen = tf.lessEqual(countingRow(keys), shaped(countingRow(queries), [queries, 1]));
      const everywhere = expanded(asFloat(isSeen), [1, isSeen.size], [count / isSeen.size, isSeen.size]);
      scores = select(isTrue(shaped(everywhere, scores.shape)), scores, -Infinity);
    }
    // A row of -Infinity gets weights of zero, which are then divided by one.
    const largest = rowExtremes('max', scores);
    const isMasked = tf.equal(largest, -Infinity);
    const weights = exp(tf.sub(scores, select(isMasked, 0, largest)));
    const shares = tf.div(weights, select(isMasked, 1, rowSums(weights)));
    store(out, product({ stack: shaped(shares, [count / queries / keys, queries, keys]) }, factorOf(value)));
  },
};
