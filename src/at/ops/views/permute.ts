import {
  type Shape,
  type Tensor,
  check,
  formatShape,
  permuted,
  range,
  viewOf,
  warn,
  wrapDim,
} from '../../core/index.js';
import { type Sig, alias, aten, op, python } from '../../dispatch/index.js';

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
      return permuted(self, order);
    },
    backward: {
      self: (g, { dims }) => g.permute(dims.map((_, dim) => dims.findIndex((from) => wrapDim(from, g.ndim) === dim))),
    },
  }),
);

/** `transpose` under NumPy's name. */
export const swapaxes: Sig.swapaxes = op(
  aten('swapaxes(Tensor(a) self, int axis0, int axis1) -> Tensor(a)', {
    forms: ['function', 'method', 'inplace'],
    forward: ({ self, axis0, axis1 }) => self.transpose(axis0, axis1),
  }),
);

/** Another name for `transpose`. */
export const swapdims: Sig.swapdims = alias('swapdims', transpose);

/** A matrix's transpose, as a view. A vector or a number stays as it is. */
export const t: Sig.t = op(
  aten('t(Tensor(a) self) -> Tensor(a)', {
    forms: ['function', 'method', 'inplace'],
    forward({ self }) {
      check(self.ndim <= 2, () => `t() expects a tensor with <= 2 dimensions, but self is ${self.ndim}D`);
      return viewOf(self, self.sizes.toReversed(), self.strides.toReversed());
    },
    backward: { self: (g) => g.t() },
  }),
);

function reversedDims({ self }: { self: Tensor }): Tensor {
  if (self.ndim !== 2) warn('`x.T` is deprecated for a tensor that is not a matrix. Use `x.mT` or `x.permute(…)`.');
  return self.permute(range(self.ndim).reverse());
}

function matrixAdjoint({ self }: { self: Tensor }): Tensor {
  check(
    self.ndim === 2 || self.ndim === 0,
    () =>
      `tensor.H is only supported on matrices (2-D tensors). Got ${self.ndim}-D tensor.` +
      (self.ndim > 2 ? ' For batches of matrices, consider using tensor.mH' : ''),
  );
  return (self.ndim === 0 ? self : self.transpose(-2, -1)).conj();
}

function transposedMatrices(name: string, self: Tensor): Tensor {
  check(self.ndim !== 1, () => `tensor.${name} is only supported on matrices or batches of matrices. Got 1-D tensor.`);
  return self.ndim === 0 ? self : self.transpose(-2, -1);
}

/** A view with the dimensions in reverse order: a matrix's transpose. */
export const T: Sig.T = op(python('T(Tensor(a) self) -> Tensor(a)', { forms: ['property'], forward: reversedDims }));

/** ATen's name for `T`. */
export const numpy_T: Sig.numpy_T = op(
  aten('numpy_T(Tensor(a) self) -> Tensor(a)', { forms: [], forward: reversedDims }),
);

/** A matrix's conjugate transpose, as a view. */
export const H: Sig.H = op(python('H(Tensor(a) self) -> Tensor(a)', { forms: ['property'], forward: matrixAdjoint }));

/** ATen's name for `H`. */
export const matrix_H: Sig.matrix_H = op(
  aten('matrix_H(Tensor(a) self) -> Tensor(a)', { forms: [], forward: matrixAdjoint }),
);

/** A view with the last two dimensions swapped. */
export const mT: Sig.mT = op(
  aten('mT(Tensor(a) self) -> Tensor(a)', {
    forms: ['property'],
    forward: ({ self }) => transposedMatrices('mT', self),
  }),
);

/** A conjugated view with the last two dimensions swapped. */
export const mH: Sig.mH = op(
  aten('mH(Tensor(a) self) -> Tensor(a)', {
    forms: ['property'],
    forward: ({ self }) => transposedMatrices('mH', self).conj(),
  }),
);

/** `mH` as a function. */
export const adjoint: Sig.adjoint = op(
  aten('adjoint(Tensor(a) self) -> Tensor(a)', {
    forms: ['function', 'method'],
    forward: ({ self }) => transposedMatrices('adjoint()', self).conj(),
  }),
);

function moved(self: Tensor, source: Shape, destination: Shape): Tensor {
  check(
    source.length === destination.length,
    () =>
      `movedim: Invalid source or destination dims: source (${formatShape(source)} dims) should contain the same ` +
      `number of dims as destination (${formatShape(destination)} dims)`,
  );
  const pairs = source.map((dim, i) => [wrapDim(dim, self.ndim), wrapDim(destination[i], self.ndim)]);
  const [from, to] = [pairs.map(([dim]) => dim), pairs.map(([, dim]) => dim)];
  check(new Set(from).size === from.length, () => `movedim: repeated dim in \`source\` (${formatShape(source)})`);
  check(new Set(to).size === to.length, () => `movedim: repeated dim in \`destination\` (${formatShape(destination)})`);
  const others = range(self.ndim).filter((dim) => !from.includes(dim));
  let next = 0;
  return self.permute(range(self.ndim).map((dim) => from[to.indexOf(dim)] ?? others[next++]));
}

/** A view with dimensions moved to new positions. The rest keep their order. */
export const movedim: Sig.movedim = op(
  aten('movedim.int(Tensor(a) self, int source, int destination) -> Tensor(a)', {
    forms: ['function', 'method'],
    forward: ({ self, source, destination }) => moved(self, [source], [destination]),
  }),
  aten('movedim.intlist(Tensor(a) self, int[] source, int[] destination) -> Tensor(a)', {
    forms: ['function', 'method'],
    forward: ({ self, source, destination }) => moved(self, source, destination),
  }),
);

/** `movedim` under NumPy's name. */
export const moveaxis: Sig.moveaxis = alias('moveaxis', movedim);
