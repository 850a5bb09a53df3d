/** The elementwise primitives that have a vector form. Each follows the plain formula of its name. */
import type { BinaryOp, FusedOp, UnaryOp } from '../../../at/core/primitives/elementwise.js';
import { LARGEST_ANGLE, atan2, sine } from './angles.js';
import { smallToFloat64, smallToInt64 } from './convert.js';
import {
  decay,
  erf,
  exp,
  exp2,
  expm1,
  inDoubles,
  inverseGate,
  log,
  log1p,
  log2,
  normalCdf,
  oneMinus,
  pow,
  quickInverseGate,
  reciprocal,
  tanh,
  withSignOf,
} from './math.js';
import { type Vec, constant } from './wasm/values.js';

export type Op = UnaryOp | BinaryOp | FusedOp | 'where';

/** The inputs, and after them a fused op's scale. A bool is a mask. */
export type VectorFormula = (...operands: Vec[]) => Vec;
type Formulas = Partial<Record<Op, VectorFormula>>;

const GELU_SCALE = 2 * Math.sqrt(2 / Math.PI);
const GELU_CUBIC = 0.044715;

const sigmoid = (x: Vec): Vec => reciprocal(inverseGate(x));
const otherSide = (x: Vec): Vec => oneMinus(x).mul(x.add(1)).sqrt();
/** `exp(x) / 2`, which overflows later than `exp(x)`. */
const halfExp = (x: Vec): Vec =>
  x
    .lt(80)
    .select(0.5, x.like(Math.exp(8) / 2))
    .mul(exp(x.lt(80).select(x, x.sub(8))));
/** `log(1 + near)`, or `log(2 x)` for an `x` so large that the two are the same. */
const logOfDouble = (x: Vec, near: Vec): Vec => log1p(x.gt(2 ** 60).select(x, near)).add(x.gt(2 ** 60).and(Math.LN2));
const geluTanhArgument = (x: Vec): Vec =>
  x
    .mul(x)
    .mul(GELU_SCALE * GELU_CUBIC)
    .add(GELU_SCALE)
    .mul(x);

export const PREDICATES: Formulas = {
  isnan: (x) => x.ne(x),
  signbit: (x) => (x.lanes.isFloat ? x.bits() : x).lt(0),
  eq: (a, b) => a.eq(b),
  ne: (a, b) => a.ne(b),
  lt: (a, b) => a.lt(b),
  le: (a, b) => a.le(b),
  gt: (a, b) => a.gt(b),
  ge: (a, b) => a.ge(b),
};

const FOR_ALL: Formulas = {
  ...PREDICATES,
  abs: (x) => (x.lanes.kind === 'unsigned' ? x : x.abs()),
  neg: (x) => x.neg(),
  sign: (x) => x.gt(0).and(1).or(x.lt(0).and(-1)),
  relu: (x) => x.unless(x.lt(0)),
  add: (a, b) => a.add(b),
  sub: (a, b) => a.sub(b),
  mul: (a, b) => a.mul(b),
  maximum: (a, b) => a.max(b),
  minimum: (a, b) => a.min(b),
  clamp: (x, low, high) => x.max(low).min(high),
  where: (a, condition, b) => condition.select(a, b),
  bitwise_not: (x) => x.not(),
  bitwise_and: (a, b) => a.and(b),
  bitwise_or: (a, b) => a.or(b),
  bitwise_xor: (a, b) => a.xor(b),
};

/** Of int64 lanes, by way of float64. */
const quotient = (a: Vec, b: Vec, rounding: 'floor' | 'trunc'): Vec =>
  smallToInt64(smallToFloat64(a).div(smallToFloat64(b))[rounding]());

export const DIVISIONS: Formulas = {
  div_floor: (a, b) => quotient(a, b, 'floor'),
  div_trunc: (a, b) => quotient(a, b, 'trunc'),
  remainder: (a, b) => a.sub(quotient(a, b, 'floor').mul(b)),
  fmod: (a, b) => a.sub(quotient(a, b, 'trunc').mul(b)),
};

export const FOR_INTEGERS: Formulas = {
  ...FOR_ALL,
  ...DIVISIONS,
  bitwise_left_shift: (a, b) => a.shiftLeft(b.lane(0)),
  bitwise_right_shift: (a, b) => a.shiftRight(b.lane(0)),
};

export const FOR_FLOAT64: Formulas = {
  ...FOR_ALL,
  ceil: (x) => x.ceil(),
  floor: (x) => x.floor(),
  round: (x) => x.round(),
  trunc: (x) => x.trunc(),
  reciprocal,
  sqrt: (x) => x.sqrt(),
  rsqrt: (x) => reciprocal(x.sqrt()),
  exp,
  exp2,
  expm1,
  log,
  log2,
  log1p,
  sin: (x) => sine(x, 0),
  cos: (x) => sine(x, 1),
  tan: (x) => sine(x, 0).div(sine(x, 1)),
  asin: (x) => atan2(x, otherSide(x)),
  acos: (x) => atan2(otherSide(x), x),
  atan: (x) => atan2(x, x.like(1)),
  atan2,
  sinh(x) {
    const [size, grown] = [x.abs(), expm1(x.abs())];
    return withSignOf(x, size.lt(40).select(grown.add(grown.div(grown.add(1))).mul(0.5), halfExp(size)));
  },
  cosh(x) {
    const half = halfExp(x.abs());
    return half.add(x.like(0.25).div(half));
  },
  tanh,
  asinh(x) {
    const [size, square] = [x.abs(), x.mul(x)];
    return withSignOf(x, logOfDouble(size, size.add(square.div(square.add(1).sqrt().add(1)))));
  },
  acosh: (x) => logOfDouble(x, x.sub(1).add(x.sub(1).sqrt().mul(x.add(1).sqrt()))),
  atanh: (x) => withSignOf(x, log1p(x.abs().mul(2).div(oneMinus(x.abs()))).mul(0.5)),
  sigmoid,
  silu: (x) => x.div(inverseGate(x)),
  gelu_tanh: (x) => x.div(quickInverseGate(geluTanhArgument(x))),

  div: (a, b) => a.div(b),
  // Several times as fast as `max` and `min`. The last term brings back a bound's NaN.
  clamp: (x, low, high) =>
    x
      .atLeast(low)
      .atMost(high)
      .or(low.ne(low).or(high.ne(high))),
  logaddexp: (a, b) => a.max(b).add(log1p(exp(a.sub(b).unless(a.eq(b)).abs().neg()))),
  relu_backward: (grad, x) => grad.unless(x.le(0)),
  sigmoid_backward: (grad, y) => grad.mul(oneMinus(y)).mul(y),
  tanh_backward: (grad, y) => grad.mul(oneMinus(y.mul(y))),
  silu_backward(grad, x) {
    const gate = sigmoid(x);
    return grad.mul(gate).mul(x.mul(oneMinus(gate)).add(1));
  },
  gelu_tanh_backward(grad, x) {
    const gate = reciprocal(quickInverseGate(geluTanhArgument(x)));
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
};

/** Exact for float32 in float64 lanes, unless the quotient is large. */
const fmod = (a: Vec, b: Vec): Vec => withSignOf(a, a.sub(a.div(b).trunc().mul(b)).abs());

function remainder(a: Vec, b: Vec): Vec {
  const rest = fmod(a, b);
  return rest
    .ne(0)
    .and(rest.lt(0).xor(b.lt(0)))
    .select(rest.add(b), rest);
}

/** For float32. An infinite side outweighs a NaN. */
function hypot(a: Vec, b: Vec): Vec {
  const length = inDoubles((x, y) => x.mul(x).add(y.mul(y)).sqrt(), a, b);
  return a.abs().eq(Infinity).or(b.abs().eq(Infinity)).select(Infinity, length);
}

export const FOR_FLOAT32: Formulas = {
  ...FOR_FLOAT64,
  hypot,
  fmod: (a, b) => inDoubles(fmod, a, b),
  remainder: (a, b) => inDoubles(remainder, a, b),
  div_floor: (a, b) => inDoubles((x, y) => x.div(y).floor(), a, b),
  // In float64, so that a power of ten gives a whole number.
  log10: (x) => inDoubles((wide) => log(wide).mul(Math.LOG10E), x),
  pow,
  erf,
  gelu: (x) => x.mul(normalCdf(x)),
  gelu_backward(grad, x) {
    const density = decay(x.mul(x).mul(-0.5)).mul(1 / Math.sqrt(2 * Math.PI));
    return grad.mul(normalCdf(x).add(x.mul(density)));
  },
};

/** Each real part lies before its imaginary part, in the next lane. `lanes` says where the two come from. */
const paired = (z: Vec, lanes: number[]): Vec =>
  z.shuffle(z.lanes.count === 2 ? lanes : [...lanes, ...lanes.map((lane) => lane + 2)]);

export const FOR_COMPLEX128: Formulas = {
  add: FOR_ALL.add,
  sub: FOR_ALL.sub,
  neg: FOR_ALL.neg,
  conj_physical: (z) => z.xor(constant([0, -0], z.lanes)),
  mul(a, b) {
    const crossed = paired(a, [1, 1]).mul(paired(b, [1, 0]));
    return paired(a, [0, 0])
      .mul(b)
      .add(crossed.xor(constant([-0, 0], a.lanes)));
  },
};

export const FOR_COMPLEX64: Formulas = {
  ...FOR_COMPLEX128,
  mul: (a, b) => inDoubles(FOR_COMPLEX128.mul as VectorFormula, a, b),
  // This one takes the parts as two operands.
  abs: hypot,
};

const isLargeAngle: VectorFormula = (x) => x.abs().gt(LARGEST_ANGLE);
const isTooLong: VectorFormula = (a, b) =>
  a.lanes.isFloat
    ? a
        .abs()
        .lt(b.abs().mul(2 ** 24))
        .and(b.abs().lt(Infinity))
        .not()
    : a
        .abs()
        .or(b.abs())
        .and(-(2 ** 50))
        .ne(0);
/** One instruction shifts all lanes alike. */
const isOddShift: VectorFormula = (_, b) =>
  b.and(-8 * b.lanes.bytes).or(b.xor(b.shuffle(Array(b.lanes.count).fill(0))));

/** Nonzero for the operands on which a formula is wrong. A block that has any is done again by the plain loop. */
export const DOUBTS: Formulas = {
  sin: isLargeAngle,
  cos: isLargeAngle,
  tan: isLargeAngle,
  div_floor: isTooLong,
  div_trunc: isTooLong,
  remainder: isTooLong,
  fmod: isTooLong,
  bitwise_left_shift: isOddShift,
  bitwise_right_shift: isOddShift,
};
