import * as tf from '@tensorflow/tfjs-core';
import { withoutRepeats } from '../../at/core/overlap.js';
import {
  type BinaryOp,
  type ElementwisePrimitives,
  type FusedOp,
  type Shape,
  type Tensor,
  bool,
  broadcastView,
  firstElement,
  permuted,
  scalarTensor,
} from '../../at/core/index.js';
import { asFloat } from './buffer.js';
import { HIGHEST_RANK, expanded, load, memoryOrder, shaped, store, storeExact } from './layout.js';
import { POWERS, SLOPES, UNARY, div, maximum, minimum, pow, scaled } from './math.js';
import { isTrue, select } from './select.js';
import { declineUnless, trust } from './session.js';
import { MORE_PRECISE } from './trust.js';

type Formula = (...operands: tf.Tensor[]) => tf.Tensor;

export const NO_SUCH_OP = 'tfjs has no such op';
export const ONLY_FLOAT = 'tfjs computes integers inexactly';

/** Loads views of the shape `sizes` so that they broadcast to the returned shape, whose rank every kernel takes. */
function aligned(sizes: Shape, views: readonly Tensor[]): [shape: Shape, operands: tf.Tensor[]] {
  const distinct = views.map(withoutRepeats);
  if (sizes.length <= HIGHEST_RANK) return [sizes, distinct.map((view) => load(view, view.sizes))];
  const runs: number[][] = [];
  const pattern = (dim: number): string => String(distinct.map((view) => view.sizes[dim] === 1));
  sizes.forEach((size, dim) => {
    const run = runs.at(-1);
    if (size > 1 && run && pattern(run[0]) === pattern(dim)) run.push(dim);
    else if (size > 1) runs.push([dim]);
  });
  const isShort = runs.length <= HIGHEST_RANK;
  const joined = (shape: Shape): Shape =>
    (isShort ? runs : [runs.flat()]).map((run) => run.reduce((product, dim) => product * shape[dim], 1));
  return [joined(sizes), (isShort ? distinct : views).map((view) => load(view, joined(view.sizes)))];
}

const broadcast = (value: tf.Tensor, shape: Shape): tf.Tensor => shaped(expanded(value, value.shape, shape), shape);

/** `value + factor * addend`, where `value` holds the shape `sizes`, to which `addend` broadcasts. */
export function plus(value: tf.Tensor, sizes: Shape, addend: Tensor, factor = 1): tf.Tensor {
  const [shape, [operand]] = aligned(sizes, [broadcastView(addend, sizes)]);
  return tf.add(shaped(value, shape), scaled(operand, factor));
}

/** Computes in the order of `out`'s memory, so that storing moves nothing. A formula that `selects` gets equal shapes. */
function pointwise(out: Tensor, inputs: readonly Tensor[], formula: Formula, selects = false): void {
  const order = memoryOrder(out);
  const target = permuted(out, order);
  const views = inputs.map((input) => permuted(broadcastView(input, out.sizes), order));
  const [shape, operands] = aligned(target.sizes, views);
  const result = formula(...(selects ? operands.map((operand) => broadcast(operand, shape)) : operands));
  const isMoved = operands.includes(result) && inputs[0].dtype === out.dtype;
  (isMoved ? storeExact : store)(target, broadcast(asFloat(result), shape));
}

/** The value of an operand that is one number on the host. */
function knownValue(operand: Tensor): number | null {
  return operand.storage.isOnHost && operand.numel() === 1 ? Number(firstElement(operand)) : null;
}

const COMPARISONS: Partial<Record<BinaryOp, Formula>> = {
  eq: tf.equal,
  ne: tf.notEqual,
  lt: tf.less,
  le: tf.lessEqual,
  gt: tf.greater,
  ge: tf.greaterEqual,
};

const LOGIC: Partial<Record<BinaryOp, Formula>> = {
  bitwise_and: tf.mul,
  bitwise_or: tf.maximum,
  bitwise_xor: tf.notEqual,
  mul: tf.mul,
  add: tf.maximum,
};

const ARITHMETIC: Partial<Record<BinaryOp, Formula>> = {
  add: tf.add,
  sub: tf.sub,
  mul: tf.mul,
  div,
  maximum,
  minimum,
  atan2: tf.atan2,
};

function formulaFor(op: BinaryOp, b: Tensor): Formula | undefined {
  if (op in COMPARISONS) return COMPARISONS[op];
  if (b.dtype === bool) return LOGIC[op];
  declineUnless(b.dtype.is_floating_point, ONLY_FLOAT);
  const known = knownValue(b);
  if (op === 'div' && known && Number.isFinite(known)) return tf.div;
  if (op === 'pow') {
    const product = POWERS[known ?? NaN];
    declineUnless(product || trust.memory === 'gpu', MORE_PRECISE);
    return product ?? pow;
  }
  const slope = SLOPES[op];
  return slope ? (grad, x) => tf.mul(grad, slope(x)) : ARITHMETIC[op];
}

const FUSED: Record<FusedOp, (scale: number) => Formula> = {
  add_scaled: (scale) => (a, b) => tf.add(a, scaled(b, scale)),
  addcmul: (scale) => (a, b, c) => tf.add(a, tf.mul(scaled(b, scale), c)),
  addcdiv: (scale) => (a, b, c) => tf.add(a, div(scaled(b, scale), c)),
  lerp: (scale) => (a, b) =>
    Math.abs(scale) < 0.5 ? tf.add(a, tf.mul(tf.sub(b, a), scale)) : tf.sub(b, tf.mul(tf.sub(b, a), 1 - scale)),
  clamp: () => (x, low, high) => minimum(maximum(x, low), high),
};

export function copy(out: Tensor, source: Tensor): void {
  declineUnless(!source.dtype.is_floating_point || out.dtype.is_floating_point || out.dtype === bool, ONLY_FLOAT);
  pointwise(out, [source], (x) => (out.dtype === bool && source.dtype !== bool ? isTrue(x) : x));
}

export const elementwise: Omit<ElementwisePrimitives, 'map'> = {
  unary(out, op, input) {
    if (op === 'bitwise_not' && input.dtype === bool) return pointwise(out, [input], (x) => tf.sub(1, x));
    if (op === 'exp2') return elementwise.binary(out, 'pow', scalarTensor(2, input.dtype), input);
    declineUnless(input.dtype.is_floating_point, ONLY_FLOAT);
    const formula = UNARY[op];
    declineUnless(formula, NO_SUCH_OP);
    pointwise(out, [input], formula);
  },

  binary(out, op, a, b) {
    if (op === 'relu_backward') return pointwise(out, [a, b], (grad, x) => select(tf.lessEqual(x, 0), 0, grad), true);
    const formula = formulaFor(op, b);
    declineUnless(formula, NO_SUCH_OP);
    pointwise(out, [a, b], formula, formula === pow);
  },

  fused: (out, op, inputs, scale) => pointwise(out, inputs, FUSED[op](scale)),
  where: (out, condition, a, b) => pointwise(out, [condition, a, b], (c, x, y) => select(isTrue(c), x, y), true),
};
