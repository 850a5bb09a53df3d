import * as tf from '@tensorflow/tfjs-core';
import { exportTensor, importTensor } from '../adapters/tfjs/exchange.js';
import { Tensor, check, checkType, int32, warn } from '../at/core/index.js';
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
