/**
 * TensorFlow.js on its wasm backend, which has no threads under Node. Inputs are moved to its own layouts,
 * NHWC images and [in, out] weights, before timing, as a converted model would have them.
 */
import '@tensorflow/tfjs-backend-wasm';
import * as tf from '@tensorflow/tfjs-core';
import { type Input, mapValues } from '../data.js';
import type { Ops, Prepare } from '../engine.js';
import { WORKLOADS } from '../workloads.js';

type T = tf.Tensor;

let causalMask: T;

function attention(q: T, k: T, v: T, causal: boolean): T {
  const scores = tf.matMul(tf.mul(q, 1 / 8), k, false, true);
  return tf.matMul(tf.softmax(causal ? tf.add(scores, causalMask) : scores), v);
}

const ops: Ops<T> = {
  add: tf.add,
  relu: tf.relu,
  gelu(x, approximate) {
    if (approximate === 'none') return tf.mul(x, tf.add(tf.mul(tf.erf(tf.mul(x, Math.SQRT1_2)), 0.5), 0.5));
    // 0.5 * (1 + tanh(u)) is sigmoid(2u), which the backend vectorises.
    const scale = 2 * Math.sqrt(2 / Math.PI);
    return tf.mul(x, tf.sigmoid(tf.mul(x, tf.add(tf.mul(tf.square(x), 0.044715 * scale), scale))));
  },
  softmax: (x) => tf.softmax(x),
  sumRows: (x) => tf.sum(x, 0),
  transpose: (x) => tf.transpose(x),
  matmul: (a, b) => tf.matMul(a, b),
  baddbmm: (c, a, b, beta, alpha) => tf.add(tf.mul(tf.matMul(a, b), alpha), tf.mul(c, beta)),
  linear: (a, b, bias) => tf.fused.matMul({ a, b, bias }),
  layerNorm(x, weight, bias) {
    const centred = tf.sub(x, tf.mean(x, -1, true));
    const scale = tf.rsqrt(tf.add(tf.mean(tf.square(centred), -1, true), 1e-5));
    return tf.add(tf.mul(tf.mul(centred, scale), weight), bias);
  },
  causalAttention: (q, k, v) => attention(q, k, v, true),
  selfAttention(qkv, tokens, causal, past) {
    const [q, ...fresh] = tf.split(tf.transpose(tf.reshape(qkv, [1, tokens, 36, 64]), [0, 2, 1, 3]), 3, 1);
    const [k, v] = past ? fresh.map((rows, i) => tf.concat([past[i], rows], 2)) : fresh;
    return tf.reshape(tf.transpose(attention(q, k, v, causal), [0, 2, 1, 3]), [tokens, 768]);
  },
  conv: (x, weight, { stride, padding, groups }) =>
    (groups ? tf.depthwiseConv2d : tf.conv2d)(x as tf.Tensor4D, weight as tf.Tensor4D, stride, padding),
  batchNorm: (x, weight, bias, mean, variance) =>
    tf.add(tf.mul(tf.sub(x, mean), tf.mul(weight, tf.rsqrt(tf.add(variance, 1e-5)))), bias),
  maxPool: (x) => tf.maxPool(x as tf.Tensor4D, 3, 2, 1),
  meanPool: (x) => tf.mean(x, [1, 2]),
};

function nativeOrder(name: string, key: string, { shape, isWeight }: Input): number[] | undefined {
  if (shape.length === 2 && isWeight) return [1, 0];
  if (shape.length === 4 && isWeight) return name === 'depthwise' ? [2, 3, 0, 1] : [2, 3, 1, 0];
  return shape.length === 4 && key === 'x' ? [0, 2, 3, 1] : undefined;
}

export async function load(): Promise<Prepare<T>> {
  if (!(await tf.setBackend('wasm'))) throw new Error('the wasm backend did not start');
  causalMask = tf.tensor(
    Float32Array.from({ length: 128 * 128 }, (_, i) => (i % 128 > i / 128 ? -1e9 : 0)),
    [128, 128],
  );
  return async (name, inputs) => {
    const { forward } = WORKLOADS[name];
    if (forward === undefined) return null;
    const p = mapValues(inputs, (input, key) => {
      const order = nativeOrder(name, key, input);
      return tf.tidy(() =>
        order ? tf.transpose(tf.tensor(input.data, input.shape), order) : tf.tensor(input.data, input.shape),
      );
    });
    return {
      run: () => tf.tidy(() => forward(ops, p)),
      read: (y) => (y.rank === 4 && 'x' in p ? tf.transpose(y, [0, 3, 1, 2]) : y).dataSync(),
      release: (y) => y.dispose(),
    };
  };
}
