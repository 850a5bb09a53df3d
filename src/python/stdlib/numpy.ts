/** The everyday part of NumPy, computed with tensors. */
import { finfo as floatLimits, iinfo as intLimits, type DType } from '../../index.js';
import { type AnyFunction, type Arguments, type Dynamic, asTuple, def, isReal, isTuple } from '../core/index.js';
import { abstractType } from './support/abstract.js';
import { Manager } from './support/manager.js';
import * as algebra from './support/numpy/algebra.js';
import { SCALAR_TYPES, lifted, ndarray } from './support/numpy/array.js';
import * as creation from './support/numpy/creation.js';
import * as elementwise from './support/numpy/elementwise.js';
import { dtypeOf, nameOf, toTensor } from './support/numpy/operands.js';
import * as reductions from './support/numpy/reductions.js';
import * as sets from './support/numpy/sets.js';
import * as shaping from './support/numpy/shaping.js';
import { positionsIn } from './support/numpy/subscripts.js';
import { SimpleNamespace } from './types.js';

export { e, inf, nan, pi } from './math.js';
export * as random from './numpy-random.js';
export * as testing from './numpy-testing.js';
export { numpyOf as from_tensor } from './support/numpy/array.js';
export { printoptions, set_printoptions } from './support/numpy/printing.js';
export { ndarray };

export const newaxis = null;

export const {
  bool,
  bool: bool_,
  uint8,
  int8,
  int16,
  int32,
  int64,
  int64: int_,
  int64: intp,
  float16,
  float32,
  float64,
  float64: double,
  complex64,
  complex128,
} = SCALAR_TYPES;

/** Ints and bools come out of arrays as Python's own, so only floats are NumPy's scalars. */
export const floating = abstractType('floating', (value) => isReal(value) && '__as_tensor__' in Object(value));
export const integer = abstractType('integer', () => false);
export { floating as generic, floating as number };

export const dtype = (given: Dynamic): Dynamic => SCALAR_TYPES[nameOf(dtypeOf(given) as DType)];
export function finfo(given: Dynamic): Dynamic {
  const limits = floatLimits(dtypeOf(given) as DType);
  const names = ['eps', 'max', 'min', 'tiny', 'resolution'] as const;
  return new SimpleNamespace(names.map((name) => [name, dtype(given)(limits[name])]));
}

export const iinfo = (given: Dynamic): Dynamic => intLimits(dtypeOf(given) as DType);

export const shape = (value: Dynamic): number[] => asTuple([...toTensor(value).shape]);
export const ndim = (value: Dynamic): number => toTensor(value).ndim;
export const size = (value: Dynamic): number => toTensor(value).numel();
export const isscalar = (value: Dynamic): boolean => isReal(value) || typeof value === 'string';

/** No floating-point fault warns here, so there is nothing to silence. */
export const errstate = (): Dynamic =>
  new Manager(
    () => null,
    () => false,
  );

const lift = <Table extends object>(table: Table, wrap = lifted): Record<keyof Table, AnyFunction> =>
  Object.fromEntries(Object.entries(table).map(([name, fn]) => [name, wrap(fn)])) as Dynamic;

/** What creates an array gives one even when it has no dimensions. */
const creating =
  (fn: AnyFunction): AnyFunction =>
  (...args: Arguments) =>
    new ndarray(fn(...args));

export const {
  asarray,
  ascontiguousarray,
  copy,
  array,
  full,
  full_like,
  eye,
  identity,
  arange,
  linspace,
  logspace,
  zeros,
  zeros_like,
  ones,
  ones_like,
  zeros: empty,
  zeros_like: empty_like,
} = lift(creation, creating);
export const meshgrid = lifted(creation.meshgrid);

export const {
  add,
  subtract,
  multiply,
  divide,
  floor_divide,
  mod,
  power,
  maximum,
  minimum,
  logical_and,
  logical_or,
  logical_xor,
  bitwise_and,
  bitwise_or,
  bitwise_xor,
  equal,
  not_equal,
  less,
  less_equal,
  greater,
  greater_equal,
  left_shift,
  right_shift,
  arctan2,
  hypot,
  logaddexp,
  abs,
  negative,
  sign,
  square,
  floor,
  ceil,
  trunc,
  isnan,
  isinf,
  isfinite,
  logical_not,
  invert,
  real,
  imag,
  conj,
  sqrt,
  exp,
  exp2,
  expm1,
  log,
  log2,
  log10,
  log1p,
  sin,
  cos,
  tan,
  arcsin,
  arccos,
  arctan,
  sinh,
  cosh,
  tanh,
  arctanh,
  deg2rad,
  rad2deg,
  angle,
  sinc,
  rint,
  round,
  clip,
  nan_to_num,
  nonzero,
  where,
  isclose,
  allclose,
  array_equal,
  isin,
  abs: absolute,
  abs: fabs,
  round: around,
  mod: remainder,
  divide: true_divide,
  deg2rad: radians,
  rad2deg: degrees,
} = lift(elementwise);

export const {
  sum,
  prod,
  mean,
  nansum,
  nanmean,
  nanmax,
  nanmin,
  std,
  max,
  min,
  ptp,
  argmax,
  argmin,
  all,
  any,
  count_nonzero,
  median,
  quantile,
  percentile,
  average,
  cumsum,
  cumprod,
  diff,
  sort,
  argsort,
  searchsorted,
  digitize,
  unique,
  bincount,
  histogram,
  interp,
  max: amax,
  min: amin,
} = lift(reductions);

export const {
  reshape,
  transpose,
  squeeze,
  expand_dims,
  ravel,
  swapaxes,
  moveaxis,
  broadcast_to,
  atleast_1d,
  atleast_2d,
  tile,
  concatenate,
  stack,
  vstack,
  hstack,
  dstack,
  column_stack,
  append,
  insert,
  split,
  array_split,
  repeat,
  flip,
  flipud,
  fliplr,
  roll,
  tril,
  triu,
  tril_indices,
  triu_indices,
  diag,
  diagonal,
  fill_diagonal,
  argwhere,
  flatnonzero,
  unravel_index,
  take,
  take_along_axis,
  pad,
} = lift(shaping);

export const {
  matmul,
  inner,
  kron,
  cross,
  outer,
  dot,
  einsum,
  tensordot,
  trace,
  convolve,
  cov,
  corrcoef,
  polyfit,
  polyval,
  trapezoid,
} = lift(algebra);
export const { intersect1d, setdiff1d, union1d } = lift(sets);
export const linalg = lift(algebra.linalg);

const [variance, remove] = [reductions.variance, shaping.remove].map(lifted);
export { remove as delete, variance as var };

/** What joins the arrays in its subscript: `np.c_[a, b]`. */
class Joiner {
  constructor(private readonly join: AnyFunction) {}

  __getitem__(key: Dynamic): ndarray {
    return this.join(isTuple(key) ? key : [key]);
  }
}

export const c_ = new Joiner(column_stack);
export const r_ = new Joiner((parts) => concatenate(parts.map((part: Dynamic) => atleast_1d(part))));

const running = (op: 'cummax' | 'cummin'): AnyFunction =>
  lifted(def('accumulate(array, axis=)', (value, axis = 0) => toTensor(value)[op](axis).values));

Object.assign(maximum, { accumulate: running('cummax') });
Object.assign(minimum, { accumulate: running('cummin') });
Object.assign(add, {
  /** `a[indices] += values`, where an index that repeats is added to each time. */
  at({ tensor }: ndarray, key: Dynamic, values: Dynamic): void {
    const positions = positionsIn(tensor, key);
    tensor.put_(positions, toTensor(values, tensor.dtype).expand(positions.shape), true);
  },
});
