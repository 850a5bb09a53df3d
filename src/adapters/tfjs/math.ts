// Functions of float32 elements with PyTorch's answers, in tfjs ops.
import * as tf from '@tensorflow/tfjs-core';
import { type UnaryOp, range } from '../../at/core/index.js';
import { quarterTurns } from './angles.js';
import { asFloat, tensorOn } from './buffer.js';
import { pick, shaped } from './layout.js';
import { select } from './select.js';
import { has } from './session.js';

type Value = tf.Tensor;

const GELU_SCALE = 2 * Math.sqrt(2 / Math.PI);
const GELU_CUBIC = 0.044715;
/** Of the exponents that a float32 has. */
const LARGEST_POWER = 127;

export const scaled = (x: Value, factor: number): Value => (factor === 1 ? x : tf.mul(x, factor));
const squared = (x: Value): Value => tf.mul(x, x);

/** `result`, except where `x` is NaN. */
const keepingNaN = (x: Value, result: Value): Value => select(tf.isNaN(x), x, result);

/** `c₀ + c₁ t + …` */
function series(t: Value, coefficients: readonly number[]): Value {
  const [highest, ...rest] = coefficients.toReversed();
  return tf.tidy(() => rest.reduce((sum: Value, next) => tf.add(tf.mul(sum, t), next), tf.scalar(highest)));
}

/** Replaces `result` by `x` times a series in `t` where `x` is within `radius` of zero. */
function nearZero(x: Value, result: Value, radius: number, t: Value, coefficients: readonly number[]): Value {
  return select(tf.less(tf.abs(x), radius), tf.mul(x, series(t, coefficients)), result);
}

export function div(a: Value, b: Value): Value {
  const quotient = tf.div(a, b);
  if (!has('divisionShortcut')) return quotient;
  return keepingNaN(tf.mul(a, tf.reciprocal(b)), quotient);
}

function extreme(kernel: (a: Value, b: Value) => Value, a: Value, b: Value): Value {
  const result = kernel(a, b);
  if (!has('extremesDropNaN')) return result;
  // Adding zero changes nothing, and unlike `select` it broadcasts.
  return tf.add(result, select(tf.isNaN(b), b, -0));
}

export const maximum = (a: Value, b: Value): Value => extreme(tf.maximum, a, b);
export const minimum = (a: Value, b: Value): Value => extreme(tf.minimum, a, b);
export const exp = (x: Value): Value => (has('finiteMath') ? keepingNaN(x, tf.exp(x)) : tf.exp(x));
const sigmoid = (x: Value): Value => (has('finiteMath') ? keepingNaN(x, tf.sigmoid(x)) : tf.sigmoid(x));
const trunc = (x: Value): Value => select(tf.less(x, 0), tf.ceil(x), tf.floor(x));

export function log(x: Value): Value {
  if (!has('finiteMath')) return tf.log(x);
  return select(tf.isFinite(x), select(tf.equal(x, 0), -Infinity, tf.log(x)), tf.sqrt(x));
}

/** Of tensors of one shape. `tf.pow` is wrong at zero, one and NaN. */
export function pow(base: Value, exponent: Value): Value {
  const isWhole = (x: Value): Value => tf.equal(tf.floor(x), x);
  const size = tf.abs(base);
  const isOne = tf.logicalOr(tf.equal(exponent, 0), tf.equal(size, 1));
  const grown = select(isOne, 1, exp(tf.mul(log(size), exponent)));
  const isOdd = tf.logicalAnd(isWhole(exponent), tf.logicalNot(isWhole(tf.mul(exponent, 0.5))));
  // The reciprocal shows the sign of a zero.
  const isNegative = tf.less(tf.add(base, tf.reciprocal(base)), 0);
  const isImaginary = tf.logicalAnd(
    tf.logicalAnd(tf.less(base, 0), tf.isFinite(base)),
    tf.logicalNot(isWhole(exponent)),
  );
  return select(isImaginary, NaN, select(tf.logicalAnd(isNegative, isOdd), tf.neg(grown), grown));
}

/** A logarithm that is whole at each power of its base, where `floor` or `ceil` would show the least error. */
const logTo =
  (base: number) =>
  (x: Value): Value => {
    const rough = tf.mul(log(x), 1 / Math.log(base));
    const whole = tf.clipByValue(tf.round(select(tf.isNaN(rough), 0, rough)), -LARGEST_POWER, LARGEST_POWER);
    const powers = tensorOn(Float32Array.from(range(2 * LARGEST_POWER + 1), (i) => base ** (i - LARGEST_POWER)));
    const nearest = shaped(pick(powers, tf.cast(tf.add(whole, LARGEST_POWER), 'int32')), x.shape);
    return select(tf.logicalAnd(tf.equal(x, nearest), tf.isFinite(rough)), whole, rough);
  };

function tanh(x: Value): Value {
  if (!has('cancelsNearZero')) return tf.tanh(x);
  return nearZero(x, keepingNaN(x, tf.tanh(x)), 0.1, squared(x), [1, -1 / 3, 2 / 15]);
}

function expm1(x: Value): Value {
  if (!has('cancelsNearZero')) return tf.expm1(x);
  return nearZero(x, tf.sub(exp(x), 1), 0.1, x, [1, 1 / 2, 1 / 6, 1 / 24, 1 / 120]);
}

const SINE_SERIES = [1, -1 / 6, 1 / 120, -1 / 5040, 1 / 362880];
const COSINE_SERIES = [1, -1 / 2, 1 / 24, -1 / 720, 1 / 40320, -1 / 3628800];

/** By the formulas for a sum of two angles, of which one is a whole number of quarter turns. */
function sineAndCosine(x: Value): [sine: Value, cosine: Value] {
  const [quarters, rest] = quarterTurns(shaped(x, [x.size]));
  const cosineOfQuarters = tf.sub(1, tf.abs(quarters));
  const sineOfQuarters = tf.mul(quarters, tf.add(cosineOfQuarters, 1));
  const square = squared(rest);
  const [sine, cosine] = [tf.mul(rest, series(square, SINE_SERIES)), series(square, COSINE_SERIES)];
  return [
    shaped(tf.add(tf.mul(sineOfQuarters, cosine), tf.mul(cosineOfQuarters, sine)), x.shape),
    shaped(tf.sub(tf.mul(cosineOfQuarters, cosine), tf.mul(sineOfQuarters, sine)), x.shape),
  ];
}

const ERF_SERIES = [1, -1 / 3, 1 / 10, -1 / 42].map((term) => (2 * term) / Math.sqrt(Math.PI));

/** The normal distribution function. */
const normalBelow = (x: Value): Value => tf.mul(tf.add(tf.erf(tf.mul(x, Math.SQRT1_2)), 1), 0.5);
const geluGate = (x: Value): Value =>
  tf.sigmoid(tf.mul(x, tf.add(tf.mul(squared(x), GELU_SCALE * GELU_CUBIC), GELU_SCALE)));

export const UNARY: Partial<Record<UnaryOp, (x: Value) => Value>> = {
  abs: tf.abs,
  neg: tf.neg,
  sign: (x) => tf.sub(asFloat(tf.greater(x, 0)), asFloat(tf.less(x, 0))),
  ceil: tf.ceil,
  floor: tf.floor,
  round: tf.round,
  trunc,
  reciprocal: tf.reciprocal,
  sqrt: tf.sqrt,
  rsqrt: tf.rsqrt,
  exp,
  expm1,
  log,
  log2: logTo(2),
  log10: logTo(10),
  log1p: (x) => nearZero(x, log(tf.add(x, 1)), 0.05, x, [1, -1 / 2, 1 / 3, -1 / 4, 1 / 5]),
  sin: (x) => (has('roughAngles') ? sineAndCosine(x)[0] : tf.sin(x)),
  cos: (x) => (has('roughAngles') ? sineAndCosine(x)[1] : tf.cos(x)),
  tan: (x) => (has('roughAngles') ? tf.div(...sineAndCosine(x)) : tf.tan(x)),
  asin: tf.asin,
  acos: tf.acos,
  atan: tf.atan,
  sinh: tf.sinh,
  cosh: tf.cosh,
  tanh,
  asinh: tf.asinh,
  acosh: tf.acosh,
  atanh: tf.atanh,
  erf: (x) => nearZero(x, keepingNaN(x, tf.erf(x)), 0.25, squared(x), ERF_SERIES),
  sigmoid,
  // `tf.relu` turns -Infinity into NaN on webgl.
  relu: (x) => tf.maximum(x, 0),
  silu: (x) => tf.mul(x, tf.sigmoid(x)),
  gelu: (x) => tf.mul(x, normalBelow(x)),
  gelu_tanh: (x) => tf.mul(x, geluGate(x)),
  isnan: tf.isNaN,
};

/** The derivative of `x * gate`, where `gate` is the sigmoid of a function whose slope times `x` is `reach`. */
const gatedSlope = (gate: Value, reach: Value): Value => tf.mul(gate, tf.add(tf.mul(reach, tf.sub(1, gate)), 1));

/** The derivatives of activations, from the input or the result. */
export const SLOPES: Readonly<Partial<Record<string, (x: Value) => Value>>> = {
  sigmoid_backward: (y) => tf.mul(tf.sub(1, y), y),
  tanh_backward: (y) => tf.sub(1, squared(y)),
  silu_backward: (x) => gatedSlope(tf.sigmoid(x), x),
  gelu_backward: (x) =>
    tf.add(normalBelow(x), tf.mul(tf.mul(x, 1 / Math.sqrt(2 * Math.PI)), tf.exp(tf.mul(squared(x), -0.5)))),
  gelu_tanh_backward: (x) =>
    gatedSlope(geluGate(x), tf.mul(x, tf.add(tf.mul(squared(x), 3 * GELU_SCALE * GELU_CUBIC), GELU_SCALE))),
};

/** The powers that products give more precisely, by exponent. */
export const POWERS: Readonly<Partial<Record<number, (x: Value) => Value>>> = {
  1: (x) => x,
  2: squared,
  3: (x) => tf.mul(squared(x), x),
  4: (x) => squared(squared(x)),
  [-1]: tf.reciprocal,
  [-2]: (x) => tf.reciprocal(squared(x)),
};
