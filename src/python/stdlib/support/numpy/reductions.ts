/** Reductions, scans, sorting and counting. */
import * as at from '../../../../index.js';
import {
  type AnyFunction,
  type Dynamic,
  ValueError,
  asTuple,
  def,
  isNone,
  isReal,
  unsupported,
} from '../../../core/index.js';
import { along, common, dtypeOf, inexact, intsOf, numbersOf, toTensor } from './operands.js';

type Axes = number | readonly number[] | null | undefined;

/** Reduces over `axis`, which `op` gets merged into the last dimension. */
function over(x: at.Tensor, axis: Axes, keepdims: boolean, op: (rows: at.Tensor) => at.Tensor): at.Tensor {
  const all = x.shape.map((_, dim) => dim);
  const dims = isNone(axis) ? all : intsOf(axis).map((dim) => all.at(dim) ?? outOfBounds(dim, x));
  const kept = all.filter((dim) => !dims.includes(dim));
  const count = dims.reduce((total, dim) => total * x.shape[dim], 1);
  const result = op(x.permute([...kept, ...dims]).reshape([...kept.map((dim) => x.shape[dim]), count]));
  if (!keepdims) return result;
  return result.reshape([
    ...result.shape.slice(0, result.ndim - kept.length),
    ...all.map((dim) => (dims.includes(dim) ? 1 : x.shape[dim])),
  ]);
}

function outOfBounds(axis: number, { ndim }: at.Tensor): never {
  throw new ValueError(`axis ${axis} is out of bounds for array of dimension ${ndim}`);
}

const reduction = (name: string, op: (rows: at.Tensor, ddof: number) => at.Tensor): AnyFunction =>
  def(`${name}(a, axis=, dtype=, *, ddof=, keepdims=)`, (value, axis, dtype, ddof = 0, keepdims = false) => {
    const result = over(toTensor(value, dtypeOf(dtype)), axis, keepdims, (rows) => op(rows, ddof));
    return result.to(dtypeOf(dtype) ?? result.dtype);
  });

function nonEmpty(rows: at.Tensor, name: string): at.Tensor {
  if (rows.size(-1) === 0) throw new ValueError(`zero-size array to reduction operation ${name} which has no identity`);
  return rows;
}

const ordered = (rows: at.Tensor): at.Tensor => (rows.dtype === at.bool ? rows.byte() : rows);

/** A sort puts NaN last. */
const firstIn = (rows: at.Tensor, order: at.Tensor): at.Tensor => rows.gather(-1, order).select(-1, 0);

function quantiles(rows: at.Tensor, q: at.Tensor): at.Tensor {
  return rows.double().quantile(q.double(), -1).to(inexact(rows).dtype);
}

export const sum = reduction('sum', (rows) => rows.sum(-1));
export const prod = reduction('prod', (rows) => rows.prod(-1));
export const mean = reduction('mean', (rows) => inexact(rows).mean(-1));
export const nansum = reduction('nansum', (rows) => rows.nansum(-1));
export const nanmean = reduction('nanmean', (rows) => inexact(rows).nanmean(-1));
export const variance = reduction('var', (rows, correction) => inexact(rows).var(-1, { correction }));
export const std = reduction('std', (rows, correction) => inexact(rows).std(-1, { correction }));
export const max = reduction('max', (rows) => nonEmpty(rows, 'maximum').amax(-1));
export const min = reduction('min', (rows) => nonEmpty(rows, 'minimum').amin(-1));
export const nanmax = reduction('nanmax', (rows) => firstIn(rows, rows.neg().sort(-1).indices));
export const nanmin = reduction('nanmin', (rows) => firstIn(rows, rows.sort(-1).indices));
export const ptp = reduction('ptp', (rows) => rows.amax(-1).sub(rows.amin(-1)));
export const argmax = reduction('argmax', (rows) => ordered(rows).argmax(-1));
export const argmin = reduction('argmin', (rows) => ordered(rows).argmin(-1));
export const all = reduction('all', (rows) => rows.bool().all(-1));
export const any = reduction('any', (rows) => rows.bool().any(-1));
export const count_nonzero = reduction('count_nonzero', (rows) => rows.bool().sum(-1));
export const median = reduction('median', (rows) => quantiles(rows, toTensor(0.5)));

const ranking = (name: string, whole: number): AnyFunction =>
  def(`${name}(a, q, axis=, *, keepdims=)`, (value, q, axis, keepdims = false) =>
    over(toTensor(value), axis, keepdims, (rows) => quantiles(rows, toTensor(q, at.float64).div(whole))),
  );

export const quantile = ranking('quantile', 1);
export const percentile = ranking('percentile', 100);

export const average = def(
  'average(a, axis=, weights=)',
  (value: Dynamic, axis?: number, weights?: Dynamic): at.Tensor => {
    if (isNone(weights)) return mean(value, axis);
    const [x, given] = common([value, weights]).map(inexact);
    const spread = given.ndim === x.ndim ? given : given.expand(x.movedim(axis ?? 0, -1).shape).movedim(-1, axis ?? 0);
    return sum(x.mul(spread), axis).div(sum(spread, axis));
  },
);

const scan = (name: 'cumsum' | 'cumprod'): AnyFunction =>
  def(`${name}(a, axis=, dtype=)`, (value, axis, dtype) => {
    const [x, dim] = along(value, axis);
    return x[name](dim, { dtype: dtypeOf(dtype) });
  });

export const cumsum = scan('cumsum');
export const cumprod = scan('cumprod');

export const diff = def(
  'diff(a, n=, axis=)',
  (value: Dynamic, n: number = 1, axis: number = -1): at.Tensor => toTensor(value).diff(n, axis),
);

/** Always stable. NumPy leaves the order of equal items open unless asked for that. */
const sorting = (name: string, part: 'values' | 'indices'): AnyFunction =>
  def(`${name}(a, axis=, kind=, *, stable=)`, (value, axis = -1) => {
    const [x, dim] = along(value, axis);
    return x.sort({ dim, stable: true })[part];
  });

export const sort = sorting('sort', 'values');
export const argsort = sorting('argsort', 'indices');

export const searchsorted = def(
  'searchsorted(a, v, side=)',
  (sorted: Dynamic, values: Dynamic, side: string = 'left'): at.Tensor => {
    const [edges, points] = common([sorted, values]);
    return at.searchsorted(edges.contiguous(), points.flatten(), { right: side === 'right' }).reshape(points.shape);
  },
);

export const digitize = def(
  'digitize(x, bins, right=)',
  (values: Dynamic, bins: Dynamic, right: boolean = false): at.Tensor => {
    if (diff(bins).lt(0).any().item()) unsupported('digitize() with decreasing bins');
    return searchsorted(bins, values, right ? 'left' : 'right');
  },
);

export const unique = def(
  'unique(ar, return_index=, return_inverse=, return_counts=)',
  (value: Dynamic, ...wanted: boolean[]): Dynamic => {
    const x = toTensor(value);
    const [values, inverse, counts] = x.unique({ return_inverse: true, return_counts: true }) as Dynamic;
    const firsts = inverse
      .flatten()
      .argsort({ stable: true })
      .index([counts.cumsum(0).sub(counts)]);
    const extras = [firsts, inverse, counts].filter((_, i) => wanted[i]);
    return extras.length > 0 ? asTuple([values, ...extras]) : values;
  },
);

export const bincount = def(
  'bincount(x, weights=, minlength=)',
  (value: Dynamic, weights?: Dynamic, minlength: number = 0): at.Tensor =>
    toTensor(value, at.int64).bincount(isNone(weights) ? null : toTensor(weights, at.float64), minlength),
);

export const histogram = def(
  'histogram(a, bins=, range=, density=)',
  (value: Dynamic, bins: Dynamic = 10, range?: Dynamic, density = false): at.Tensor[] => {
    const x = toTensor(value);
    const [counts, edges] = isReal(bins)
      ? at.histogram(x.double(), bins, { range: isNone(range) ? null : numbersOf(range), density })
      : at.histogram(x.double(), toTensor(bins, at.float64), { density });
    return asTuple([density ? counts : counts.long(), isReal(bins) ? edges.to(inexact(x).dtype) : toTensor(bins)]);
  },
);

export function interp(points: Dynamic, xp: Dynamic, fp: Dynamic): at.Tensor {
  const [x, xs, ys] = [points, xp, fp].map((value) => toTensor(value, at.float64));
  const right = searchsorted(xs, x, 'right').clamp(1, xs.numel() - 1);
  const [[x0, x1], [y0, y1]] = [xs, ys].map((table) => [table.take(right.sub(1)), table.take(right)]);
  return y0.lerp(y1, x.sub(x0).div(x1.sub(x0)).nan_to_num(1).clamp(0, 1));
}
