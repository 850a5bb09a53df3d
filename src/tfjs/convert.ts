import * as tf from '@tensorflow/tfjs-core';
import { exportTensor, importTensor } from '../adapters/tfjs/exchange.js';
import { Tensor, check, checkType, int32, isPlainObject, warn } from '../at/core/index.js';
import { withoutTemporaries } from '../at/memory/index.js';

/** `instanceof tf.Tensor` goes by a value's methods, and is not sure to give a boolean. */
export const isTfjsTensor = (value: unknown): value is tf.Tensor =>
  !(value instanceof Tensor) && value instanceof tf.Tensor;

export function checkBackendIsReady(): void {
  try {
    tf.backend();
  } catch {
    check(false, 'the tfjs backend is not ready: await tf.ready()');
  }
}

/** Our tensor with a `tf.Tensor`'s elements. It outlives the original, and writing to it leaves the original alone. */
export function from_tfjs(tensor: tf.Tensor): Tensor {
  checkType(isTfjsTensor(tensor), 'from_tfjs() takes a tf.Tensor');
  checkBackendIsReady();
  if (tf.engine().isTapeOn() && tensor.dtype === 'float32') {
    warn('from_tfjs() gives a constant, through which tf.grad finds no gradient. Use lift() if it should.');
  }
  return importTensor(tensor, int32);
}

/**
 * A `tf.Tensor` with our tensor's present elements and no link to autograd. Integers become int32, and the 16-bit
 * floats float32. An integer that does not fit, or a float64, is an error.
 */
export function to_tfjs<Rank extends tf.Rank = tf.Rank>(tensor: Tensor): tf.Tensor<Rank> {
  checkType(tensor instanceof Tensor, 'to_tfjs() takes a tfjs-aten Tensor');
  checkBackendIsReady();
  return withoutTemporaries(() => exportTensor(tensor)) as tf.Tensor<Rank>;
}

/** A copy of nested arrays and plain objects, with `change` applied to what they hold. A tuple keeps its field names. */
export function mapLeaves(value: unknown, change: (leaf: unknown) => unknown): unknown {
  if (isPlainObject(value)) {
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, mapLeaves(item, change)]));
  }
  if (!Array.isArray(value)) return change(value);
  const items = value.map((item) => mapLeaves(item, change));
  // An array's own names are its positions, then `length`, then any fields.
  for (const name of Object.getOwnPropertyNames(value).slice(value.length + 1)) {
    Object.defineProperty(items, name, { value: items[value.indexOf(Reflect.get(value, name))], configurable: true });
  }
  return items;
}
