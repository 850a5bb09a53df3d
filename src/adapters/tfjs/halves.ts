// A GPU holds the 16-bit floats as float32, so each result is rounded in tfjs ops: to the nearest, and ties to even.
import * as tf from '@tensorflow/tfjs-core';
import { type DType, bfloat16, float16 } from '../../at/core/index.js';
import { select } from './select.js';

/** Rounds to so many significant bits, by Veltkamp's splitting, after limiting the size so that no step overflows. */
function leadingBits(x: tf.Tensor, bits: number, limit: number): tf.Tensor {
  const limited = tf.minimum(tf.maximum(x, -limit), limit);
  const grown = tf.mul(limited, 2 ** (24 - bits) + 1);
  return tf.sub(grown, tf.sub(grown, limited));
}

function toBFloat16(x: tf.Tensor): tf.Tensor {
  const scale = select(tf.less(tf.abs(x), 1), 1, 2 ** 17);
  return tf.mul(leadingBits(tf.div(x, scale), 8, 2 ** 111), scale);
}

function toFloat16(x: tf.Tensor): tf.Tensor {
  // What is too large for a float16 overflows on the way.
  const normal = tf.mul(tf.mul(leadingBits(x, 11, 2 ** 16), 2 ** 112), 2 ** -112);
  const subnormal = tf.mul(tf.round(tf.mul(x, 2 ** 24)), 2 ** -24);
  return select(tf.less(tf.abs(x), 2 ** -14), subnormal, normal);
}

export function roundedTo(dtype: DType, x: tf.Tensor): tf.Tensor {
  return dtype === bfloat16 ? tf.tidy(() => toBFloat16(x)) : dtype === float16 ? tf.tidy(() => toFloat16(x)) : x;
}
