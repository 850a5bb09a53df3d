import * as tf from '@tensorflow/tfjs-core';

/** Unlike a cast, which on wasm keeps the low byte. */
export const isTrue = (x: tf.Tensor): tf.Tensor => tf.notEqual(x, 0);

/** `condition ? a : b` on tensors of one shape. A number stands for a tensor full of it. */
export function select(condition: tf.Tensor, a: tf.Tensor | number, b: tf.Tensor | number): tf.Tensor {
  const [t, e] = [a, b].map((one) => (typeof one === 'number' ? tf.fill(condition.shape, one, 'float32') : one));
  // `tf.where` would copy all three on wasm.
  return tf.engine().runKernel<tf.Tensor>(tf.Select, { condition, t, e });
}
