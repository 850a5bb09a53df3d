import * as tf from '@tensorflow/tfjs-core';
import {
  type MovementPrimitives,
  type ScalarLike,
  type Shape,
  type Tensor,
  firstElement,
  isIntegral,
  numelOf,
  permuted,
  scalarTensor,
} from '../../at/core/index.js';
import { folded } from './axes.js';
import { copy } from './elementwise.js';
import { load, memoryOrder, shaped, storeExact } from './layout.js';
import { declineUnless } from './session.js';
import { LARGEST_EXACT } from './trust.js';

/** A shape as the elements before a dimension, along it, and after it. */
export const around = (sizes: Shape, dim: number): number[] => [
  numelOf(sizes.slice(0, dim)),
  sizes[dim] ?? 1,
  numelOf(sizes.slice(dim + 1)),
];

function elementFor({ dtype }: Tensor, value: ScalarLike): number {
  const element = Number(firstElement(scalarTensor(value, dtype)));
  declineUnless(!isIntegral(dtype) || Math.abs(element) <= LARGEST_EXACT, 'integers beyond 2^24 are not exact in tfjs');
  return element;
}

export const movement: Omit<MovementPrimitives, 'iota'> = {
  copy,

  fill(out, value) {
    storeExact(permuted(out, memoryOrder(out)), tf.fill(folded(out.numel()), elementFor(out, value), 'float32'));
  },

  concat(out, inputs, dim) {
    const [rows] = around(out.sizes, dim);
    const parts = inputs.filter((input) => input.numel() > 0).map((input) => load(input, [rows, input.numel() / rows]));
    storeExact(out, tf.concat(parts, 1));
  },

  pad(out, input, before, value) {
    const filler = elementFor(out, value);
    let [result, sizes] = [load(input), input.sizes];
    out.sizes.forEach((size, dim) => {
      if (size === sizes[dim]) return;
      const margin: [number, number] = [before[dim], size - before[dim] - sizes[dim]];
      result = tf.pad(shaped(result, around(sizes, dim)), [[0, 0], margin, [0, 0]], filler);
      sizes = sizes.with(dim, size);
    });
    storeExact(out, result);
  },

  flip(out, input, dims) {
    storeExact(
      out,
      dims.reduce((result, dim) => tf.reverse(shaped(result, around(input.sizes, dim)), 1), load(input)),
    );
  },
};
