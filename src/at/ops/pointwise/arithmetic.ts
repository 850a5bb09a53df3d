import {
  Category,
  type DType,
  type ScalarLike,
  type Tensor,
  bool,
  categoryOf,
  check,
  checkFits,
  checkImplemented,
  conjugateScalar,
  negateScalar,
  prims,
  resultType,
  scalarEquals,
  toNumber,
} from '../../core/index.js';
import { type Sig, alias, op, saving } from '../../dispatch/index.js';
import { arithmetic, operand, pointwiseOutput, preciseOperand } from './pointwise.js';
import { broadcasting } from './rule.js';
import { conjugate } from './slopes.js';

const BOOLEAN_ALPHA = 'Boolean alpha only supported for Boolean results.';

function checkAlpha(alpha: ScalarLike, dtype: DType): void {
  const category = categoryOf(alpha);
  check(category !== Category.bool || dtype === bool, BOOLEAN_ALPHA);
  check(
    category <= Category.integer || dtype.category >= Category.floating,
    'For integral input tensors, argument alpha must not be a floating point number.',
  );
  check(
    category !== Category.complex || dtype.is_complex,
    'For non-complex input tensors, argument alpha must not be a complex number.',
  );
  checkFits(alpha, dtype);
}

/** `a + alpha * b`. */
function addScaled(a: Tensor, b: Tensor, alpha: ScalarLike, target?: Tensor): Tensor {
  const dtype = resultType([a, b]);
  if (alpha === 1) return arithmetic('add', a, b, dtype, target);
  if (alpha === -1) return arithmetic('sub', a, b, dtype, target);
  const out = pointwiseOutput([a, b], dtype, target);
  checkAlpha(alpha, dtype);
  const first = operand(a, dtype, out);
  if (dtype.is_floating_point) prims.fused(out, 'add_scaled', [first, preciseOperand(b, dtype, out)], toNumber(alpha));
  else prims.binary(out, 'add', first, operand(b, dtype, out).mul(dtype === bool ? !scalarEquals(alpha, 0) : alpha));
  return out;
}

function subtractScaled(a: Tensor, b: Tensor, alpha: ScalarLike, target?: Tensor): Tensor {
  checkImplemented(
    a.dtype !== bool || b.dtype !== bool,
    'Subtraction, the `-` operator, with two bool tensors is not supported. Use the `^` or `logical_xor()` operator instead.',
  );
  checkImplemented(
    a.dtype !== bool && b.dtype !== bool,
    'Subtraction, the `-` operator, with a bool tensor is not supported. If you are trying to invert a mask, ' +
      'use the `~` or `logical_not()` operator instead.',
  );
  check(typeof alpha !== 'boolean', BOOLEAN_ALPHA);
  return addScaled(a, b, negateScalar(alpha), target);
}

/** A gradient times a coefficient of the forward step. */
export function scaled(grad: Tensor, factor: ScalarLike): Tensor {
  return scalarEquals(factor, 1) ? grad : grad.mul(conjugateScalar(factor));
}

/** `input + alpha * other`, broadcast. */
export const add: Sig.add = op(
  broadcasting('add.Tensor(Tensor self, Tensor other, *, Scalar alpha=1) -> Tensor', {
    takesNumbers: true,
    also: ['Scalar'],
    forward: ({ self, other, alpha }, target) => addScaled(self, other, alpha, target),
    backward: { self: (g) => g, other: (g, { alpha }) => scaled(g, alpha) },
  }),
);

/** `input - alpha * other`, broadcast. */
export const sub: Sig.sub = op(
  broadcasting('sub.Tensor(Tensor self, Tensor other, *, Scalar alpha=1) -> Tensor', {
    takesNumbers: true,
    also: ['Scalar'],
    forward: ({ self, other, alpha }, target) => subtractScaled(self, other, alpha, target),
    backward: { self: (g) => g, other: (g, { alpha }) => scaled(g, negateScalar(alpha)) },
  }),
);

/** Another name for `sub`. */
export const subtract: Sig.subtract = alias('subtract', sub);

/** `other - alpha * input`, broadcast: Python's `1 - x` is `rsub(x, 1)`. */
export const rsub: Sig.rsub = op(
  broadcasting('rsub.Tensor(Tensor self, Tensor other, *, Scalar alpha=1) -> Tensor', {
    forms: ['function'],
    node: 'RsubBackward1',
    takesNumbers: 'other',
    also: ['Scalar'],
    forward: ({ self, other, alpha }) => subtractScaled(other, self, alpha),
    backward: { self: (g, { alpha }) => scaled(g, negateScalar(alpha)), other: (g) => g },
  }),
);

/** `input * other`, broadcast. */
export const mul: Sig.mul = op(
  broadcasting('mul.Tensor(Tensor self, Tensor other) -> Tensor', {
    takesNumbers: true,
    also: ['Scalar'],
    forward: ({ self, other }, target) => arithmetic('mul', self, other, resultType([self, other]), target),
    backward: {
      self: saving('other', (g, { other }) => g.mul(conjugate(other))),
      other: saving('self', (g, { self }) => g.mul(conjugate(self))),
    },
  }),
);

/** Another name for `mul`. */
export const multiply: Sig.multiply = alias('multiply', mul);
