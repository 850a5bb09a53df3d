import * as at from '../../../../index.js';
import { type AnyFunction, type Dynamic, asTuple, def, isFloat, isNone } from '../../../core/index.js';
import { dtypeOf, intsOf, isInexact, operands, toTensor } from './operands.js';

export const asarray = def(
  'asarray(a, dtype=)',
  (value: Dynamic, dtype?: Dynamic): at.Tensor => toTensor(value, dtypeOf(dtype)),
);
export const ascontiguousarray = (...args: Dynamic[]): at.Tensor => asarray(...args).contiguous();
export const copy = (value: Dynamic): at.Tensor => toTensor(value).clone({ memory_format: at.contiguous_format });

export const array = def(
  'array(object, dtype=, *, copy=)',
  (value: Dynamic, dtype?: Dynamic, copies: boolean = true): at.Tensor =>
    copies ? asarray(value, dtype).clone() : asarray(value, dtype),
);

export const full = def(
  'full(shape, fill_value, dtype=)',
  (shape: Dynamic, fill: Dynamic, dtype?: Dynamic): at.Tensor => copy(asarray(fill, dtype).expand(intsOf(shape))),
);

export const full_like = def(
  'full_like(a, fill_value, dtype=)',
  (model: Dynamic, fill: Dynamic, dtype?: Dynamic): at.Tensor => {
    const { shape, dtype: usual } = toTensor(model);
    return full(shape, toTensor(fill, dtypeOf(dtype) ?? usual));
  },
);

const filled = (name: string, fill: number): AnyFunction[] => [
  def(`${name}(shape, dtype=)`, (shape, dtype) => full(shape, fill, dtype ?? 'float64')),
  def(`${name}_like(a, dtype=)`, (model, dtype) => full_like(model, fill, dtype)),
];

export const [zeros, zeros_like] = filled('zeros', 0);
export const [ones, ones_like] = filled('ones', 1);

export const eye = def(
  'eye(N, M=, k=, dtype=)',
  (rows: number, columns?: number, k: number = 0, dtype?: Dynamic): at.Tensor => {
    const matrix = zeros([rows, columns ?? rows], dtype);
    matrix.diagonal(k).fill_(1);
    return matrix;
  },
);

export const identity = def('identity(n, dtype=)', (n: number, dtype?: Dynamic): at.Tensor => eye(n, { dtype }));

const counting = (count: number): at.Tensor => at.arange(Math.max(count, 0), { dtype: at.float64 });

export const arange = def(
  'arange(start, stop=, step=, dtype=)',
  (first: Dynamic, second?: Dynamic, step: Dynamic = 1, dtype?: Dynamic): at.Tensor => {
    const bounds = isNone(second) ? [0, first, step] : [first, second, step];
    const [start, stop, stride] = bounds.map(Number);
    const values = counting(Math.ceil((stop - start) / stride))
      .mul(start + stride - start)
      .add(start);
    return values.to(dtypeOf(dtype) ?? (bounds.some(isFloat) ? at.float64 : at.int64));
  },
);

export const linspace = def(
  'linspace(start, stop, num=, endpoint=, *, dtype=)',
  (first: Dynamic, last: Dynamic, count: number = 50, endpoint: boolean = true, dtype?: Dynamic): at.Tensor => {
    const [start, stop] = operands(first, last).map((bound) => bound.double());
    const step = stop.sub(start).div(Math.max(endpoint ? count - 1 : count, 1));
    const values = counting(count)
      .reshape([count, ...step.shape.map(() => 1)])
      .mul(step)
      .add(start);
    if (endpoint && count > 1) values.select(0, -1).copy_(stop);
    const wanted = dtypeOf(dtype) ?? at.float64;
    return (isInexact(wanted) ? values : values.floor()).to(wanted);
  },
);

export const logspace = def(
  'logspace(start, stop, num=, endpoint=, base=)',
  (start, stop, count, endpoint, base = 10): at.Tensor =>
    toTensor(base, at.float64).pow(linspace(start, stop, count, endpoint)),
);

export const meshgrid = def('meshgrid(*xi, indexing=)', (axes: Dynamic[], indexing: string = 'xy'): at.Tensor[] => {
  const places = axes.map((_, i) => (indexing === 'xy' && axes.length > 1 && i < 2 ? 1 - i : i));
  const lines = axes.map((axis, i) => toTensor(axis).reshape(places.map((_, dim) => (dim === places[i] ? -1 : 1))));
  return asTuple(at.broadcast_tensors(...lines).map(copy));
});
