import * as tf from '@tensorflow/tfjs-core';
import { type ReductionPrimitives, bool, permuted, range } from '../../at/core/index.js';
import { withLast } from '../host/views.js';
import { folded } from './axes.js';
import { asFloat, tensorOn } from './buffer.js';
import { NO_SUCH_OP, ONLY_FLOAT } from './elementwise.js';
import { expanded, load, positionsOf, shaped, store, withZeros } from './layout.js';
import { select } from './select.js';
import { checkRoom, declineUnless, has, trust } from './session.js';
import { LARGEST_EXACT } from './trust.js';

// Each helper reduces the rows of a matrix to a column.

/** Adds long rows in blocks, where one pass would lose the small terms. */
export function rowSums(rows: tf.Tensor): tf.Tensor {
  const [count, length] = rows.shape;
  if (length <= trust.longestSum) return tf.sum(rows, 1, true);
  // Shorter, since the errors of the stages add up.
  const block = trust.longestSum / 4;
  const blocks = Math.ceil(length / block);
  const filled = withZeros(rows, 1, blocks * block - length);
  return rowSums(shaped(tf.sum(shaped(filled, [count * blocks, block]), 1), [count, blocks]));
}

function extremesOfNumbers(op: 'max' | 'min', rows: tf.Tensor): tf.Tensor {
  const kernel = op === 'max' ? tf.max : tf.min;
  const extremes = kernel(rows, 1, true);
  if (!has('boundedExtremes')) return extremes;
  // Scaled down, every finite float is within the bound, and the bound itself scales back up to infinity.
  const large = tf.mul(kernel(tf.mul(rows, 2 ** -64), 1, true), 2 ** 64);
  return select(tf.less(tf.abs(extremes), 1e19), extremes, large);
}

export function rowExtremes(op: 'max' | 'min', rows: tf.Tensor): tf.Tensor {
  const extremes = extremesOfNumbers(op, rows);
  return has('reductionsDropNaN') ? select(tf.any(tf.isNaN(rows), 1, true), NaN, extremes) : extremes;
}

/** `0, 1, …` as one row of floats. */
export function countingRow(length: number): tf.Tensor {
  declineUnless(length <= LARGEST_EXACT, 'positions beyond 2^24 are not exact in tfjs');
  return tensorOn(new Float32Array(positionsOf({ sizes: [length], strides: [1], offset: 0 })), [1, length]);
}

/** The least of `labels` among each row's extremes. */
export function leastLabel(rows: tf.Tensor, extremes: tf.Tensor, labels: tf.Tensor): tf.Tensor {
  const isExtreme = tf.logicalOr(tf.equal(rows, extremes), tf.isNaN(rows));
  return tf.min(select(isExtreme, labels, LARGEST_EXACT), 1, true);
}

const MOST_PAIRS = 2 ** 24;

export const reduction: Omit<ReductionPrimitives, 'argScan'> = {
  reduce(out, op, input, dims) {
    const isExtreme = op === 'max' || op === 'min';
    const isExactCount = input.dtype === bool && input.numel() <= LARGEST_EXACT * out.numel() && out.dtype !== bool;
    declineUnless(input.dtype.is_floating_point || isExtreme || isExactCount, ONLY_FLOAT);
    const kept = range(input.ndim).filter((dim) => !dims.includes(dim));
    const ordered = input.ndim === 0 ? input : permuted(input, [...kept, ...dims]);
    const stage = (values: tf.Tensor, length: number): tf.Tensor => {
      const rows = shaped(values, [values.size / length, length]);
      return isExtreme ? rowExtremes(op, rows) : op === 'sum' ? rowSums(rows) : tf.prod(rows, 1);
    };
    store(out, folded(input.numel() / out.numel()).reduceRight(stage, load(ordered)));
  },

  // `tf.argMax` skips NaN, and on webgpu takes any one of a tie.
  argReduce(out, op, input, dim) {
    const length = input.sizes[dim] ?? 1;
    const rows = load(withLast(input, dim), [out.numel(), length]);
    const labels = shaped(expanded(countingRow(length), [1, length], rows.shape), rows.shape);
    store(out, leastLabel(rows, rowExtremes(op, rows), labels));
  },

  // `tf.topk` misplaces NaN and ties. An element's place is the number of those that come before it.
  argSort(out, input, dim, descending) {
    const [length, wanted] = [input.sizes[dim], out.sizes[dim]];
    const [lines, pairs] = [input.numel() / length, input.numel() * length];
    declineUnless(pairs <= MOST_PAIRS, 'the lines are too long to compare each element with every other');
    checkRoom(pairs);
    const rows = load(withLast(input, dim), [lines, length]);
    const down = (values: tf.Tensor): tf.Tensor => shaped(values, [...values.shape, 1]);
    const across = (values: tf.Tensor): tf.Tensor => shaped(values, [values.shape[0], 1, length]);
    const order = (keys: tf.Tensor): tf.Tensor =>
      tf.sub(asFloat(tf.less(across(keys), down(keys))), asFloat(tf.greater(across(keys), down(keys))));
    const [isNaN, positions] = [tf.isNaN(rows), countingRow(length)];
    // Being NaN outvotes the value, and the value outvotes the position.
    const byValue = tf.add(tf.mul(order(asFloat(isNaN)), 2), order(select(isNaN, 0, rows)));
    const votes = tf.add(tf.mul(byValue, descending ? -2 : 2), order(positions));
    const places = tf.sum(asFloat(tf.greater(votes, 0)), 2);
    const isThere = tf.equal(across(places), shaped(countingRow(wanted), [1, wanted, 1]));
    store(withLast(out, dim), tf.sum(tf.mul(asFloat(isThere), across(positions)), 2));
  },

  scan(out, op, input, dim) {
    const length = input.sizes[dim] ?? 1;
    declineUnless(op !== 'logsumexp', NO_SUCH_OP);
    declineUnless(input.dtype.is_floating_point, ONLY_FLOAT);
    declineUnless(length <= trust.longestScan, 'a long running total drifts in tfjs');
    const rows = load(withLast(input, dim), [input.numel() / length, length]);
    store(withLast(out, dim), op === 'sum' ? tf.cumsum(rows, 1) : tf.cumprod(rows, 1));
  },
};
