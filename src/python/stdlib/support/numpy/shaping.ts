/** Views, joins and other ways to move elements. */
import * as at from '../../../../index.js';
import {
  type AnyFunction,
  type Dynamic,
  ValueError,
  asTuple,
  def,
  isNone,
  isReal,
  iter,
  unsupported,
} from '../../../core/index.js';
import { along, common, intsOf, shapeText, toTensor } from './operands.js';

const dimsOf = (x: at.Tensor): number[] => x.shape.map((_, dim) => dim);

export const reshape = def('reshape(a, shape)', (value: Dynamic, shape: Dynamic): at.Tensor => {
  const [x, sizes] = [toTensor(value), intsOf(shape)];
  try {
    return x.reshape(sizes);
  } catch {
    throw new ValueError(`cannot reshape array of size ${x.numel()} into shape ${shapeText(sizes)}`);
  }
});

export const transpose = def('transpose(a, axes=)', (value: Dynamic, axes?: Dynamic): at.Tensor => {
  const x = toTensor(value);
  return x.permute(isNone(axes) ? dimsOf(x).reverse() : intsOf(axes));
});

export const squeeze = def('squeeze(a, axis=)', (value: Dynamic, axis?: Dynamic): at.Tensor => {
  const x = toTensor(value);
  if (isNone(axis)) return x.squeeze();
  if (intsOf(axis).every((dim) => x.size(dim) === 1)) return x.squeeze(intsOf(axis));
  throw new ValueError('cannot select an axis to squeeze out which has size not equal to one');
});

export const expand_dims = def('expand_dims(a, axis)', (value: Dynamic, axis: Dynamic): at.Tensor => {
  const [x, axes] = [toTensor(value), intsOf(axis)];
  const dims = axes.map((dim) => (dim < 0 ? dim + x.ndim + axes.length : dim)).sort((a, b) => a - b);
  return dims.reduce((grown, dim) => grown.unsqueeze(dim), x);
});

export const ravel = (value: Dynamic): at.Tensor => toTensor(value).flatten().contiguous();
export const swapaxes = (value: Dynamic, first: number, second: number): at.Tensor =>
  toTensor(value).transpose(first, second);
export const moveaxis = (value: Dynamic, from: Dynamic, to: Dynamic): at.Tensor =>
  toTensor(value).movedim(intsOf(from), intsOf(to));
export const broadcast_to = (value: Dynamic, shape: Dynamic): at.Tensor => toTensor(value).expand(intsOf(shape));
export const atleast_1d = (value: Dynamic): at.Tensor => at.atleast_1d(toTensor(value));
export const atleast_2d = (value: Dynamic): at.Tensor => at.atleast_2d(toTensor(value));
export const tile = (value: Dynamic, counts: Dynamic): at.Tensor => toTensor(value).tile(intsOf(counts));

export const concatenate = def(
  'concatenate(arrays, axis=)',
  (arrays: Dynamic, axis: number | null = 0): at.Tensor =>
    axis === null ? at.cat(common(iter(arrays)).map(ravel)) : at.cat(common(iter(arrays)), axis),
);
export const stack = def(
  'stack(arrays, axis=)',
  (arrays: Dynamic, axis: number = 0): at.Tensor => at.stack(common(iter(arrays)), axis),
);
export const vstack = (arrays: Dynamic): at.Tensor => at.vstack(common(iter(arrays)));
export const hstack = (arrays: Dynamic): at.Tensor => at.hstack(common(iter(arrays)));
export const dstack = (arrays: Dynamic): at.Tensor => at.dstack(common(iter(arrays)));
export const column_stack = (arrays: Dynamic): at.Tensor => at.column_stack(common(iter(arrays)));
export const append = def(
  'append(arr, values, axis=)',
  (first: Dynamic, second: Dynamic, axis?: number): at.Tensor => concatenate([first, second], axis ?? null),
);

const splitting = (name: string, isEqual: boolean): AnyFunction =>
  def(`${name}(ary, indices_or_sections, axis=)`, (value, parts, axis = 0) => {
    const x = toTensor(value);
    if (!isReal(parts)) return [...x.tensor_split(intsOf(parts), axis)];
    if (isEqual && x.size(axis) % parts !== 0) throw new ValueError('array split does not result in an equal division');
    return [...x.tensor_split(parts, axis)];
  });

export const split = splitting('split', true);
export const array_split = splitting('array_split', false);

export const repeat = def('repeat(a, repeats, axis=)', (value: Dynamic, counts: Dynamic, axis?: number): at.Tensor => {
  const [x, dim] = along(value, axis);
  return x.repeat_interleave(toTensor(counts), dim);
});

export const flip = def(
  'flip(m, axis=)',
  (value: Dynamic, axis?: Dynamic): at.Tensor =>
    toTensor(value).flip(isNone(axis) ? dimsOf(toTensor(value)) : intsOf(axis)),
);
export const flipud = (value: Dynamic): at.Tensor => flip(value, 0);
export const fliplr = (value: Dynamic): at.Tensor => flip(value, 1);

export const roll = def(
  'roll(a, shift, axis=)',
  (value: Dynamic, shift: Dynamic, axis?: Dynamic): at.Tensor =>
    toTensor(value).roll(intsOf(shift), isNone(axis) ? [] : intsOf(axis)),
);

const banded = (name: 'tril' | 'triu' | 'diag'): AnyFunction =>
  def(`${name}(m, k=)`, (value, k = 0) => toTensor(value)[name](k));

export const tril = banded('tril');
export const triu = banded('triu');
export const diag = banded('diag');
export const diagonal = (value: Dynamic, offset = 0): at.Tensor => toTensor(value).diagonal(offset);
export const fill_diagonal = (value: Dynamic, fill: Dynamic): void => void diagonal(value).copy_(toTensor(fill));

export const argwhere = (value: Dynamic): at.Tensor => toTensor(value).nonzero();
export const flatnonzero = (value: Dynamic): at.Tensor => ravel(value).nonzero().flatten();
export const unravel_index = (positions: Dynamic, shape: Dynamic): at.Tensor[] =>
  asTuple([...at.unravel_index(toTensor(positions), intsOf(shape))]);

export const take = def('take(a, indices, axis=)', (value: Dynamic, positions: Dynamic, axis?: number): at.Tensor => {
  const [x, dim] = along(value, axis);
  return x.index([...x.shape.slice(0, dim).map(() => at.indexing.Slice()), toTensor(positions, at.int64)]);
});

export const take_along_axis = def(
  'take_along_axis(arr, indices, axis=)',
  (value: Dynamic, positions: Dynamic, axis: number = -1): at.Tensor =>
    toTensor(value).take_along_dim(toTensor(positions, at.int64), axis),
);

export const remove = def('delete(arr, obj, axis=)', (value: Dynamic, positions: Dynamic, axis?: number): at.Tensor => {
  const [x, dim] = along(value, axis);
  const kept = at.ones(x.size(dim), { dtype: at.bool }).index_put_([toTensor(positions)], false);
  return x.index_select(dim, flatnonzero(kept));
});

/** For each mode of `pad`, where a position outside `0` to `size - 1` reads from. */
const SOURCES: Readonly<Record<string, (positions: at.Tensor, size: number) => at.Tensor>> = {
  edge: (positions, size) => positions.clamp(0, size - 1),
  wrap: (positions, size) => positions.remainder(size),
  reflect: (positions, size) =>
    positions
      .add(size - 1)
      .remainder(Math.max(2 * size - 2, 1))
      .sub(size - 1)
      .abs(),
};

export const pad = def(
  'pad(array, pad_width, mode=, *, constant_values=)',
  (value: Dynamic, widths: Dynamic, mode: string = 'constant', fill: Dynamic = 0): at.Tensor => {
    const x = toTensor(value);
    const pairs = toTensor(widths).expand([x.ndim, 2]).tolist() as number[][];
    if (mode === 'constant') return at.constant_pad_nd(x, pairs.reverse().flat(), fill);
    const source = SOURCES[mode] ?? unsupported(`pad() in the mode '${mode}'`);
    return pairs.reduce(
      (padded, [before, after], dim) =>
        padded.index_select(dim, source(at.arange(-before, x.size(dim) + after), x.size(dim))),
      x,
    );
  },
);

export const insert = def(
  'insert(arr, obj, values, axis=)',
  (array: Dynamic, index, values, axis = null): at.Tensor => {
    const x = isNone(axis) ? toTensor(array).flatten() : toTensor(array);
    if (!isReal(index)) unsupported('np.insert at several places');
    const [before, after] = x.movedim(axis ?? 0, 0).tensor_split([index]);
    const given = toTensor(values, x.dtype);
    const rows = given.broadcast_to([given.ndim === x.ndim ? given.size(0) : 1, ...before.shape.slice(1)]);
    return at.cat([before, rows, after]).movedim(0, axis ?? 0);
  },
);

const triangleIndices = (name: 'tril_indices' | 'triu_indices'): AnyFunction =>
  def(`${name}(n, k=, m=)`, (rows: number, offset = 0, columns = null) =>
    asTuple(at[name](rows, columns ?? rows, offset).unbind()),
  );

export const [tril_indices, triu_indices] = [triangleIndices('tril_indices'), triangleIndices('triu_indices')];
