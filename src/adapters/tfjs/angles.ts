// Takes the whole turns out of any float32 angle without losing its digits, by Payne and Hanek's method.
// The angle is an integer times a power of two, and a table gives the fraction of a turn that each power is.
// Both are cut into pieces so short that float32 multiplies them exactly.
import * as tf from '@tensorflow/tfjs-core';
import { range } from '../../at/core/index.js';
import { tensorOn } from './buffer.js';
import { select } from './select.js';

/** 1 / 2π, in units of 2^-224. */
const TURNS_PER_RADIAN = 0x28be60db9391054a7f09d5f47d4d377036d8a5664f10e4107f9458ean;
/** The tables' rows stand for the powers of two from this one up. */
const LEAST_POWER = -25;
const ROWS = 142;
/** The integer's low piece has this many bits, and its high piece at most one more. */
const LOW_BITS = 12;

/** For each power of two in radians, the bits of its turns that lie between two places after the point. */
const bitsOfTurns = (from: number, to: number): Float32Array =>
  Float32Array.from(range(ROWS), (row) => {
    const bits = TURNS_PER_RADIAN >> BigInt(224 - to - (row + LEAST_POWER));
    return Number(BigInt.asUintN(to - from, bits)) * 2 ** -to;
  });

let tables: { readonly scales: Float32Array; readonly pieces: readonly Float32Array[] } | undefined;

const fraction = (x: tf.Tensor): tf.Tensor => tf.sub(x, tf.round(x));

/** Terms of falling size that add up to `x` in turns, apart from whole ones. All but the last are exact. */
function termsOfTurns(x: tf.Tensor): tf.Tensor[] {
  const { scales, pieces } = (tables ??= {
    scales: Float32Array.from(range(ROWS), (row) => 2 ** -(row + LEAST_POWER)),
    pieces: [0, 10, 20, 30, 40].map((from) => bitsOfTurns(from, from < 40 ? from + 10 : 72)),
  });
  // The power is that of the last bit or the next below, however rough the logarithm is.
  const size = select(tf.isFinite(x), tf.maximum(tf.abs(x), 0.5), 0.5);
  const rows = tf.cast(tf.add(tf.mul(tf.log(size), Math.LOG2E), 1.5), 'int32');
  const times = (factor: tf.Tensor, table: Float32Array): tf.Tensor => tf.mul(factor, tf.gather(tensorOn(table), rows));
  const integer = times(x, scales);
  const high = tf.round(tf.mul(integer, 2 ** -LOW_BITS));
  const low = tf.sub(integer, tf.mul(high, 2 ** LOW_BITS));
  return pieces.map((piece) => tf.tidy(() => tf.add(times(high, piece.subarray(LOW_BITS)), times(low, piece))));
}

/** A vector of angles as whole quarter turns, from -2 to 2, and the radians left over, which are under 0.84 in size. */
export function quarterTurns(x: tf.Tensor): [quarters: tf.Tensor, rest: tf.Tensor] {
  return tf.tidy(() => {
    const [first, second, ...others] = tf.tidy(() => termsOfTurns(x));
    const turns = fraction(tf.add(fraction(first), second));
    const quarters = tf.round(tf.mul(turns, 4));
    const rest = others.reduce((sum, term) => tf.add(sum, term), tf.sub(turns, tf.mul(quarters, 0.25)));
    // A tiny angle's terms underflow.
    return [quarters, select(tf.less(tf.abs(x), 0.5), x, tf.mul(rest, 2 * Math.PI))];
  });
}
