import * as at from '../../../../index.js';
import { type AnyFunction, type Dynamic, TypeError, ValueError, asTuple, def, isNone } from '../../../core/index.js';
import { common, inexact, isInexact, nameOf, operands, promote, toTensor } from './operands.js';

type Op = (...tensors: at.Tensor[]) => at.Tensor;

/** Writes a result into an array, if that loses no kind of number. */
export function store(name: string, target: at.Tensor, result: at.Tensor): at.Tensor {
  if (!at.can_cast(result.dtype, target.dtype)) {
    const [from, to] = [result, target].map(({ dtype }) => `dtype('${nameOf(dtype)}')`);
    throw new TypeError(`Cannot cast ufunc '${name}' output from ${from} to ${to} with casting rule 'same_kind'`);
  }
  return target.copy_(result);
}

const ufunc = (parameters: string, op: Op): AnyFunction =>
  def(`ufunc(${parameters}, /, out=)`, (...args) => {
    const count = parameters.split(',').length;
    const [result, out] = [op(...operands(...args.slice(0, count))), args[count]];
    return isNone(out) ? result : store(op.name, toTensor(out), result);
  });

const floating =
  (op: Op): Op =>
  (...tensors) =>
    op(...tensors.map((one) => one.to(promote(one.dtype, at.float16))));
const unary = (op: Op): AnyFunction => ufunc('x', op);
const binary = (op: Op): AnyFunction => ufunc('x1, x2', op);
const ofFloats = (op: Op): AnyFunction => unary(floating(op));

/** NumPy's quotient and remainder by an integer zero are zero. */
const dividing = (op: Op): AnyFunction =>
  binary((a, b) => (isInexact(b.dtype) ? op(a, b) : op(a, b.masked_fill(b.eq(0), 1)).masked_fill(b.eq(0), 0)));

export const add = binary((a, b) => a.add(b));
export const subtract = binary((a, b) => a.sub(b));
export const multiply = binary(at.mul);
export const divide = binary((a, b) => inexact(a).div(inexact(b)));
export const floor_divide = dividing(at.floor_divide);
export const mod = dividing(at.remainder);
export const power = binary((a, b) => {
  if (!isInexact(b.dtype) && b.lt(0).any().item())
    throw new ValueError('Integers to negative integer powers are not allowed.');
  return a.pow(b);
});
export const maximum = binary(at.maximum);
export const minimum = binary(at.minimum);
export const logical_and = binary(at.logical_and);
export const logical_or = binary(at.logical_or);
export const logical_xor = binary(at.logical_xor);
export const bitwise_and = binary(at.bitwise_and);
export const bitwise_or = binary(at.bitwise_or);
export const bitwise_xor = binary(at.bitwise_xor);
export const equal = binary(at.eq);
export const not_equal = binary(at.ne);
export const less = binary(at.lt);
export const less_equal = binary(at.le);
export const greater = binary(at.gt);
export const greater_equal = binary(at.ge);
export const left_shift = binary(at.bitwise_left_shift);
export const right_shift = binary(at.bitwise_right_shift);
export const arctan2 = binary(floating(at.atan2));
export const hypot = binary(floating(at.hypot));
export const logaddexp = binary(floating(at.logaddexp));
export const abs = unary(at.abs);
export const negative = unary(at.neg);
export const sign = unary(at.sign);
export const square = unary(at.square);
export const floor = unary(at.floor);
export const ceil = unary(at.ceil);
export const trunc = unary(at.trunc);
export const isnan = unary(at.isnan);
export const isinf = unary(at.isinf);
export const isfinite = unary(at.isfinite);
export const logical_not = unary(at.logical_not);
export const invert = unary(at.bitwise_not);
export const real = unary(at.real);
export const imag = unary(at.imag);
export const conj = unary(at.conj_physical);
export const sqrt = ofFloats(at.sqrt);
export const exp = ofFloats(at.exp);
export const exp2 = ofFloats(at.exp2);
export const expm1 = ofFloats(at.expm1);
export const log = ofFloats(at.log);
export const log2 = ofFloats(at.log2);
export const log10 = ofFloats(at.log10);
export const log1p = ofFloats(at.log1p);
export const sin = ofFloats(at.sin);
export const cos = ofFloats(at.cos);
export const tan = ofFloats(at.tan);
export const arcsin = ofFloats(at.arcsin);
export const arccos = ofFloats(at.arccos);
export const arctan = ofFloats(at.arctan);
export const sinh = ofFloats(at.sinh);
export const cosh = ofFloats(at.cosh);
export const tanh = ofFloats(at.tanh);
export const arctanh = ofFloats(at.arctanh);
export const deg2rad = ofFloats(at.deg2rad);
export const rad2deg = ofFloats(at.rad2deg);
export const angle = ofFloats(at.angle);
export const sinc = ofFloats(at.sinc);
export const rint = ofFloats(at.round);

export const round = def('round(a, decimals=)', (value: Dynamic, decimals: number = 0): at.Tensor => {
  const x = toTensor(value);
  return isInexact(x.dtype) ? x.round({ decimals }) : x.double().round({ decimals }).to(x.dtype);
});

export const clip = def(
  'clip(a, a_min=, a_max=, *, min=, max=)',
  (value, a_min, a_max, min = a_min, max = a_max): at.Tensor => {
    const raised = isNone(min) ? toTensor(value).clone() : maximum(value, min);
    return isNone(max) ? raised : minimum(raised, max);
  },
);

export const nan_to_num = def(
  'nan_to_num(x, *, nan=, posinf=, neginf=)',
  (value, nan, posinf, neginf): at.Tensor => toTensor(value).nan_to_num({ nan, posinf, neginf }),
);

export const nonzero = (value: Dynamic): at.Tensor[] => asTuple([...toTensor(value).nonzero().unbind(1)]);

export function where(condition: Dynamic, ...choices: Dynamic[]): Dynamic {
  if (choices.length === 0) return nonzero(condition);
  const [chosen, other] = operands(...choices);
  return at.where(toTensor(condition, at.bool), chosen, other);
}

export const isclose = def(
  'isclose(a, b, rtol=, atol=, equal_nan=)',
  (a, b, rtol = 1e-5, atol = 1e-8, equal_nan = false): at.Tensor => {
    const [first, second] = operands(a, b).map(inexact);
    return first.isclose(second, rtol, atol, equal_nan);
  },
);

export const allclose = (...args: Dynamic[]): at.Tensor => isclose(...args).all();

export function array_equal(a: Dynamic, b: Dynamic): boolean {
  const [first, second] = common([a, b]);
  return first.equal(second);
}

export function isin(values: Dynamic, among: Dynamic): at.Tensor {
  const [first, second] = common([values, among]);
  return at.isin(first, second);
}
