import { check, viewOf, wrapDim } from '../../core/index.js';
import { type Sig, aten, op } from '../../dispatch/index.js';

/** A view with two dimensions swapped. */
export const transpose: Sig.transpose = op(
  aten('transpose.int(Tensor(a) self, int dim0, int dim1) -> Tensor(a)', {
    forms: ['function', 'method', 'inplace'],
    forward({ self, dim0, dim1 }) {
      const [a, b] = [wrapDim(dim0, self.ndim), wrapDim(dim1, self.ndim)];
      const swapped = (_: number, dim: number, all: readonly number[]): number =>
        all[dim === a ? b : dim === b ? a : dim];
      return viewOf(self, self.sizes.map(swapped), self.strides.map(swapped));
    },
    backward: { self: (g, { dim0, dim1 }) => g.transpose(dim0, dim1) },
  }),
);

/** A view with the dimensions in the given order. */
export const permute: Sig.permute = op(
  aten('permute(Tensor(a) self, int[] dims) -> Tensor(a)', {
    forms: ['function', 'method'],
    forward({ self, dims }) {
      check(
        dims.length === self.ndim,
        () =>
          'permute(sparse_coo): number of dimensions in the tensor input does not match the length of the desired ' +
          `ordering of dimensions i.e. input.dim() = ${self.ndim} is not equal to len(dims) = ${dims.length}`,
      );
      const order: number[] = [];
      for (const dim of dims) {
        const wrapped = wrapDim(dim, self.ndim);
        check(!order.includes(wrapped), 'permute(): duplicate dims are not allowed.');
        order.push(wrapped);
      }
      return viewOf(
        self,
        order.map((dim) => self.sizes[dim]),
        order.map((dim) => self.strides[dim]),
      );
    },
    backward: {
      self: (g, { dims }) => g.permute(dims.map((_, dim) => dims.findIndex((from) => wrapDim(from, g.ndim) === dim))),
    },
  }),
);
