/** The elementwise primitives that have a vector form. Each follows the plain formula of its name. */
import type { BinaryOp, FusedOp, UnaryOp } from '../../../at/core/primitives/elementwise.js';
import { decay, erf, exp, inverseGate, log, normalCdf, quickInverseGate, tanh } from './math.js';
import { type Vec, vec } from './wasm/values.js';

export type Op = UnaryOp | BinaryOp | FusedOp | 'where';

/** The inputs, and after them a fused op's scale. A bool is a mask. */
export type Formula = (...operands: Vec[]) => Vec;

const GELU_SCALE = 2 * Math.sqrt(2 / Math.PI);
const GELU_CUBIC = 0.044715;

const sigmoid = (x: Vec): Vec => vec(1).div(inverseGate(x));
const oneMinus = (x: Vec): Vec => vec(1).sub(x);
const geluTanhArgument = (x: Vec): Vec =>
  x
    .mul(x)
    .mul(GELU_SCALE * GELU_CUBIC)
    .add(GELU_SCALE)
    .mul(x);

export const PREDICATES: Partial<Record<Op, Formula>> = {
  isnan: (x) => x.ne(x),
  signbit: (x) => x.bits().lt(0),
  eq: (a, b) => a.eq(b),
  ne: (a, b) => a.ne(b),
  lt: (a, b) => a.lt(b),
  le: (a, b) => a.le(b),
  gt: (a, b) => a.gt(b),
  ge: (a, b) => a.ge(b),
};

export const FORMULAS: Partial<Record<Op, Formula>> = {
  ...PREDICATES,
  abs: (x) => x.abs(),
  neg: (x) => x.neg(),
  sign: (x) => x.gt(0).and(1).or(x.lt(0).and(-1)),
  ceil: (x) => x.ceil(),
  floor: (x) => x.floor(),
  round: (x) => x.round(),
  trunc: (x) => x.trunc(),
  reciprocal: (x) => vec(1).div(x),
  sqrt: (x) => x.sqrt(),
  rsqrt: (x) => vec(1).div(x.sqrt()),
  exp,
  log,
  tanh,
  erf,
  sigmoid,
  relu: (x) => x.atLeast(0),
  silu: (x) => x.div(inverseGate(x)),
  gelu: (x) => x.mul(normalCdf(x)),
  gelu_tanh: (x) => x.div(quickInverseGate(geluTanhArgument(x))),

  add: (a, b) => a.add(b),
  sub: (a, b) => a.sub(b),
  mul: (a, b) => a.mul(b),
  div: (a, b) => a.div(b),
  maximum: (a, b) => a.max(b),
  minimum: (a, b) => a.min(b),
  relu_backward: (grad, x) => grad.unless(x.le(0)),
  sigmoid_backward: (grad, y) => grad.mul(oneMinus(y)).mul(y),
  tanh_backward: (grad, y) => grad.mul(oneMinus(y.mul(y))),
  silu_backward(grad, x) {
    const gate = sigmoid(x);
    return grad.mul(gate).mul(x.mul(oneMinus(gate)).add(1));
  },
  gelu_backward(grad, x) {
    const density = decay(x.mul(x).mul(-0.5)).mul(1 / Math.sqrt(2 * Math.PI));
    return grad.mul(normalCdf(x).add(x.mul(density)));
  },
  gelu_tanh_backward(grad, x) {
    const gate = vec(1).div(quickInverseGate(geluTanhArgument(x)));
    const slope = x
      .mul(x)
      .mul(3 * GELU_SCALE * GELU_CUBIC)
      .add(GELU_SCALE);
    return grad.mul(gate).mul(x.mul(oneMinus(gate)).mul(slope).add(1));
  },

  add_scaled: (a, b, scale) => a.add(scale.mul(b)),
  addcmul: (a, b, c, scale) => a.add(scale.mul(b).mul(c)),
  addcdiv: (a, b, c, scale) => a.add(scale.mul(b).div(c)),
  lerp(a, b, scale) {
    const distance = b.sub(a);
    return scale
      .abs()
      .lt(0.5)
      .select(a.add(scale.mul(distance)), b.sub(distance.mul(oneMinus(scale))));
  },
  clamp: (x, low, high) => x.max(low).min(high),
  where: (condition, a, b) => condition.select(a, b),
};
