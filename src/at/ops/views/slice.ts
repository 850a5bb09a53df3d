import { type Shape, type Tensor, check, checkIndex, formatShape, viewOf, wrapDim } from '../../core/index.js';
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
