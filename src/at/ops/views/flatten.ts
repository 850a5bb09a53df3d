import { check, formatShape, inferShape, numelOf, wrapDim } from '../../core/index.js';
import { type Sig, aten, op } from '../../dispatch/index.js';

/** Merges the dimensions from `start_dim` to `end_dim` into one. Copies only where `reshape` would. */
export const flatten: Sig.flatten = op(
  aten('flatten.using_ints(Tensor(a) self, int start_dim=0, int end_dim=-1) -> Tensor(a)', {
    forms: ['function', 'method'],
    forward({ self, start_dim, end_dim }) {
      const [first, last] = [wrapDim(start_dim, self.ndim), wrapDim(end_dim, self.ndim)];
      check(first <= last, 'flatten() has invalid args: start_dim cannot come after end_dim');
      if (self.ndim === 0) return self.reshape([1]);
      if (first === last) return self;
      return self.reshape(self.sizes.toSpliced(first, last - first + 1, numelOf(self.sizes.slice(first, last + 1))));
    },
  }),
);

/** A view with `dim` divided into several dimensions, of which one size may be `-1`. */
export const unflatten: Sig.unflatten = op(
  aten('unflatten.int(Tensor(a) self, int dim, SymInt[] sizes) -> Tensor(a)', {
    forms: ['function', 'method'],
    forward({ self, dim, sizes }) {
      const at = wrapDim(dim, self.ndim);
      check(sizes.length > 0, 'unflatten: sizes must be non-empty');
      const misfit = (): string =>
        `unflatten: Provided sizes ${formatShape(sizes)} don't multiply up to the size of dim ${at} ` +
        `(${self.sizes[at]}) in the input tensor`;
      const parts = inferShape(sizes, self.size(at), 'unflatten got an unexpected error:\n', misfit);
      return self.view(self.sizes.toSpliced(at, 1, ...parts));
    },
  }),
);

/** The elements as one contiguous dimension: a view of a contiguous tensor, and otherwise a copy. */
export const ravel: Sig.ravel = op(
  aten('ravel(Tensor(a) self) -> Tensor(a)', {
    forms: ['function', 'method'],
    forward: ({ self }) => self.contiguous().view([-1]),
  }),
);

/** `view` to another tensor's shape. */
export const view_as: Sig.view_as = op(
  aten('view_as(Tensor(a) self, Tensor other) -> Tensor(a)', {
    forms: ['method'],
    forward: ({ self, other }) => self.view(other.sizes),
  }),
);

/** `reshape` to another tensor's shape. */
export const reshape_as: Sig.reshape_as = op(
  aten('reshape_as(Tensor(a) self, Tensor other) -> Tensor(a)', {
    forms: ['method'],
    forward: ({ self, other }) => self.reshape(other.sizes),
  }),
);
