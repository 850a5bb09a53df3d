import * as tf from '@tensorflow/tfjs-core';
import {
  type Combine,
  type IndexingPrimitives,
  type Shape,
  type Tensor,
  contiguousStrides,
  float64,
  isContiguous,
  numelOf,
} from '../../at/core/index.js';
import { copyAs, numbersOf } from '../host/movement.js';
import { isDeviceOnly, tensorOn } from './buffer.js';
import { NO_SUCH_OP } from './elementwise.js';
import { load, pick, pickUpdated, positionsOf, shaped, store, storeExact, withCleanEdges } from './layout.js';
import { declineUnless, trust } from './session.js';
import { LARGEST_EXACT } from './trust.js';

/** Rows of a table, as `base` plus each index, wrapped to its size, times its step. */
interface Selection {
  readonly table: readonly [rows: number, width: number];
  readonly base: Int32Array;
  readonly terms: readonly { index: Tensor; size: number; step: number }[];
}

function byLeadingDims(sizes: Shape, indices: readonly Tensor[]): Selection {
  const leading = sizes.slice(0, indices.length);
  const steps = contiguousStrides(leading);
  return {
    table: [numelOf(leading), numelOf(sizes.slice(indices.length))],
    base: new Int32Array(indices[0]?.numel() ?? 1),
    terms: indices.map((index, dim) => ({ index, size: sizes[dim], step: steps[dim] })),
  };
}

function alongDim(sizes: Shape, dim: number, index: Tensor): Selection {
  const steps = contiguousStrides(sizes);
  return {
    table: [numelOf(sizes), 1],
    base: positionsOf({ sizes: index.sizes, strides: steps.map((step, d) => (d === dim ? 0 : step)), offset: 0 }),
    terms: [{ index, size: sizes[dim] ?? 1, step: steps[dim] ?? 1 }],
  };
}

function rowsOnHost({ base, terms }: Selection): Int32Array {
  for (const { index, size, step } of terms) {
    numbersOf(copyAs(index, float64)).forEach((at, i) => (base[i] += (at < 0 ? at + size : at) * step));
  }
  return base;
}

function rowsOf(selection: Selection): tf.Tensor {
  const { table, base, terms } = selection;
  declineUnless(table[0] <= LARGEST_EXACT, 'positions beyond 2^24 are not exact in tfjs');
  if (!terms.some(({ index }) => isDeviceOnly(index.storage))) return tensorOn(rowsOnHost(selection));
  let rows = tensorOn(new Float32Array(base));
  for (const { index, size, step } of terms) {
    const at = load(index, [base.length]);
    rows = tf.add(rows, tf.mul(tf.add(at, tf.mul(tf.cast(tf.less(at, 0), 'float32'), size)), step));
  }
  return tf.cast(rows, 'int32');
}

function read(out: Tensor, input: Tensor, selection: Selection): void {
  const isWasteful = trust.memory !== 'gpu' && !isContiguous(input) && 16 * out.numel() < input.numel();
  declineUnless(!isWasteful, 'tfjs would first pack the whole input');
  storeExact(out, pick(load(input, selection.table), rowsOf(selection)));
}

function write(target: Tensor, selection: Selection, values: Tensor, combine: Combine): void {
  const [count, [rows, width]] = [selection.base.length, selection.table];
  declineUnless(combine === 'replace' || (combine === 'sum' && target.dtype.is_floating_point), NO_SUCH_OP);
  const [before, updates] = [load(target, [rows, width]), load(values, [count, width])];
  if (combine === 'sum') {
    return store(
      target,
      tf.add(before, tf.scatterND(shaped(rowsOf(selection), [count, 1]), withCleanEdges(updates), [rows, width])),
    );
  }
  // `tf.tensorScatterUpdate` adds duplicates or races on them, so the host picks the winners.
  const sources = positionsOf({ sizes: [rows], strides: [1], offset: 0 });
  rowsOnHost(selection).forEach((row, i) => (sources[row] = rows + i));
  storeExact(target, pickUpdated(before, updates, sources));
}

export const indexing: Omit<IndexingPrimitives, 'nonzero' | 'searchSorted'> = {
  take: (out, input, indices) => read(out, input, byLeadingDims(input.sizes, indices)),
  put: (target, indices, values, combine) => write(target, byLeadingDims(target.sizes, indices), values, combine),
  gather: (out, input, dim, index) => read(out, input, alongDim(input.sizes, dim, index)),
  scatter: (target, dim, index, values, combine) => write(target, alongDim(target.sizes, dim, index), values, combine),
};
