import {
  type Shape,
  type Tensor,
  check,
  checkIndex,
  contiguous_format,
  formatShape,
  isIntegral,
  viewOf,
  wrapDim,
} from '../../core/index.js';
import { type Sig, aten, op } from '../../dispatch/index.js';

/** The gradient of a view that shows part of a tensor: zeros, with `grad` in that part. */
export function embedded(grad: Tensor, sizes: Shape, part: (whole: Tensor) => Tensor): Tensor {
  const whole = grad.new_zeros(sizes);
  part(whole).copy_(grad);
  return whole;
}

/** A view of one position along `dim`, without that dimension. */
export const select: Sig.select = op(
  aten('select.int(Tensor(a) self, int dim, SymInt index) -> Tensor(a)', {
    forms: ['function', 'method'],
    forward({ self, dim, index }) {
      const { sizes, strides, offset } = self;
      checkIndex(sizes.length > 0, 'select() cannot be applied to a 0-dim tensor.');
      const at = wrapDim(dim, sizes.length);
      checkIndex(
        index >= -sizes[at] && index < sizes[at],
        () => `select(): index ${index} out of range for tensor of size ${formatShape(sizes)} at dimension ${at}`,
      );
      const position = index < 0 ? index + sizes[at] : index;
      return viewOf(self, sizes.toSpliced(at, 1), strides.toSpliced(at, 1), offset + position * strides[at]);
    },
    backward: { self: (g, { self, dim, index }) => embedded(g, self.sizes, (whole) => whole.select(dim, index)) },
  }),
);

/** A view of `start:end:step` along `dim`. */
export const slice: Sig.slice = op(
  aten('slice.Tensor(Tensor(a) self, int dim=0, SymInt? start=None, SymInt? end=None, SymInt step=1) -> Tensor(a)', {
    forms: [],
    forward({ self, dim, start, end, step }) {
      const { sizes, strides, offset } = self;
      checkIndex(sizes.length > 0, 'slice() cannot be applied to a 0-dim tensor.');
      const at = wrapDim(dim, sizes.length);
      check(step > 0, 'slice step must be positive');
      const clamped = (bound: number): number =>
        Math.min(Math.max(bound < 0 ? bound + sizes[at] : bound, 0), sizes[at]);
      const first = clamped(start ?? 0);
      const length = Math.ceil(Math.max(clamped(end ?? Infinity) - first, 0) / step);
      return viewOf(self, sizes.with(at, length), strides.with(at, strides[at] * step), offset + first * strides[at]);
    },
    backward: {
      self: (g, { self, dim, start, end, step }) =>
        embedded(g, self.sizes, (whole) => slice(whole, dim, start, end, step)),
    },
  }),
);

function narrowed(self: Tensor, dim: number, start: number, length: number, isForCopy = false): Tensor {
  check(self.ndim > 0, 'narrow() cannot be applied to a 0-dim tensor.');
  check(isForCopy || length >= 0, 'narrow(): length must be non-negative.');
  const size = self.size(dim);
  checkIndex(
    start >= -size && start <= size,
    () => `start out of range (expected to be in range of [${-size}, ${size}], but got ${start})`,
  );
  const first = start < 0 ? start + size : start;
  check(
    length >= 0 && first + length <= size,
    () => `start (${first}) + length (${length}) exceeds dimension size (${size}).`,
  );
  return slice(self, dim, first, first + length);
}

/** A view of `length` positions along `dim`, from `start` on. */
export const narrow: Sig.narrow = op(
  aten('narrow.Tensor(Tensor(a) self, int dim, Tensor start, SymInt length) -> Tensor(a)', {
    forms: ['function', 'method'],
    forward({ self, dim, start, length }) {
      check(start.ndim === 0 && isIntegral(start.dtype), 'start must be an 0-dim integral Tensor.');
      return narrowed(self, dim, Number(start.item()), length);
    },
  }),
  aten('narrow(Tensor(a) self, int dim, SymInt start, SymInt length) -> Tensor(a)', {
    forms: ['function', 'method'],
    forward: ({ self, dim, start, length }) => narrowed(self, dim, start, length),
  }),
);

/** A contiguous copy of what `narrow` shows. */
export const narrow_copy: Sig.narrow_copy = op(
  aten('narrow_copy(Tensor self, int dim, SymInt start, SymInt length) -> Tensor', {
    forms: ['function', 'method', 'out'],
    forward: ({ self, dim, start, length }) => narrowed(self, dim, start, length, true).clone(contiguous_format),
  }),
);

/** A view of the diagonal across `dim1` and `dim2`, which becomes the last dimension. A positive `offset` is above the main one. */
export const diagonal: Sig.diagonal = op(
  aten('diagonal(Tensor(a) self, int offset=0, int dim1=0, int dim2=1) -> Tensor(a)', {
    forms: ['function', 'method'],
    forward({ self, offset, dim1, dim2 }) {
      const { sizes, strides } = self;
      const [rows, columns] = diagonalDims(dim1, dim2, self.ndim);
      const [down, across] = [Math.max(-offset, 0), Math.max(offset, 0)];
      const length = Math.max(Math.min(sizes[rows] - down, sizes[columns] - across), 0);
      const isOther = (_: number, dim: number): boolean => dim !== rows && dim !== columns;
      return viewOf(
        self,
        [...sizes.filter(isOther), length],
        [...strides.filter(isOther), strides[rows] + strides[columns]],
        self.offset + (length > 0 ? down * strides[rows] + across * strides[columns] : 0),
      );
    },
    backward: {
      self: (g, { self, offset, dim1, dim2 }) => embedded(g, self.sizes, (whole) => whole.diagonal(offset, dim1, dim2)),
    },
  }),
);

export function diagonalDims(dim1: number, dim2: number, rank: number): [number, number] {
  const [rows, columns] = [wrapDim(dim1, rank), wrapDim(dim2, rank)];
  check(rows !== columns, () => `diagonal dimensions cannot be identical ${dim1}, ${dim2}`);
  return [rows, columns];
}

/** Adds each window's gradient back, in as few passes as it takes for the windows of one pass not to overlap. */
function unfoldBackward(grad: Tensor, sizes: Shape, dim: number, size: number, step: number): Tensor {
  const whole = grad.new_zeros(sizes);
  for (let start = 0; start < size; start += step) {
    const length = Math.min(step, size - start);
    whole
      .unfold(dim, size, step)
      .narrow(-1, start, length)
      .add_(grad.narrow(-1, start, length));
  }
  return whole;
}

/** A view of every `step`th window of `size` positions along a dimension. The windows' elements form a new last one. */
export const unfold: Sig.unfold = op(
  aten('unfold(Tensor(a) self, int dimension, int size, int step) -> Tensor(a)', {
    forms: ['method'],
    forward({ self, dimension, size, step }) {
      const { sizes, strides } = self;
      const at = wrapDim(dimension, self.ndim);
      const length = sizes[at] ?? 1;
      check(size >= 0, () => `size is ${size} but must be >= 0`);
      check(size <= length, () => `maximum size for tensor at dimension ${at} is ${length} but size is ${size}`);
      check(step > 0, () => `step is ${step} but must be > 0`);
      if (self.ndim === 0) return viewOf(self, [size], [1]);
      const count = Math.floor((length - size) / step) + 1;
      return viewOf(self, [...sizes.with(at, count), size], [...strides.with(at, strides[at] * step), strides[at]]);
    },
    backward: { self: (g, { self, dimension, size, step }) => unfoldBackward(g, self.sizes, dimension, size, step) },
  }),
);
