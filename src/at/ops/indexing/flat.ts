// Ops that index a tensor as if it were flattened.
import {
  Category,
  type Tensor,
  categoryOf,
  check,
  checkIndex,
  checkType,
  checkValue,
  copyOf,
  formatTuple,
  infer_size,
  int64,
  isIntegral,
  typeName,
  wrapDim,
} from '../../core/index.js';
import { type Sig, aten, op, python, saving } from '../../dispatch/index.js';
import { checkApart, putFlat, takeFlat } from './access.js';
import { checkBounds } from './bounds.js';

function checkLong(name: string, { dtype }: Tensor): void {
  check(dtype === int64, () => `${name}(): Expected a long tensor for index, but got ${dtype.scalarName}`);
}

function checkPositions(index: Tensor, numel: number): void {
  const message = (outside: number): string =>
    `out of range: tried to access index ${outside} on a tensor of ${numel} elements.`;
  checkBounds(index, -numel, numel, message, checkIndex);
}

/** The elements at the given row-major positions, in the shape of `index`. */
export const take: Sig.take = op(
  aten('take(Tensor self, Tensor index) -> Tensor', {
    forms: ['function', 'method', 'out'],
    checkOut: ({ self, index }, out) => checkApart(out, self, index),
    forward({ self, index }) {
      checkLong('take', index);
      checkIndex(self.numel() > 0 || index.numel() === 0, 'take(): tried to take from an empty tensor');
      checkPositions(index, self.numel());
      return takeFlat(self, index);
    },
    backward: { self: saving('index', (g, { self, index }) => g.new_zeros(self.sizes).put_(index, g, true)) },
  }),
);

/** The inverse of `take`: writes `source` at the given row-major positions, or with `accumulate` adds it. */
export const put: Sig.put = op(
  aten('put(Tensor self, Tensor index, Tensor source, bool accumulate=False) -> Tensor', {
    forms: ['function', 'method', 'inplace'],
    forward({ self, index, source, accumulate }, target) {
      checkLong('put_', index);
      check(
        self.dtype === source.dtype,
        () =>
          'put_(): self and source expected to have the same dtype, but got ' +
          `self.dtype = ${self.dtype.scalarName} and source.dtype = ${source.dtype.scalarName}`,
      );
      checkIndex(
        source.numel() === index.numel(),
        () =>
          'put_(): Expected source and index to have the same number of elements, but got ' +
          `source.numel() = ${source.numel()}, index.numel() = ${index.numel()}`,
      );
      checkIndex(self.numel() > 0 || index.numel() === 0, 'put_(): Tried to put elements into an empty tensor');
      checkApart(target, index, source);
      checkPositions(index, self.numel());
      return putFlat(target ?? copyOf(self), index.reshape(-1), source.reshape(-1), accumulate ? 'sum' : 'replace');
    },
    backward: {
      self: saving('index', (g, { index, accumulate }) => (accumulate ? g : g.put(index, g.new_zeros(index.sizes)))),
      source: saving('index', (g, { index, source }) => g.take(index).reshape(source.sizes)),
    },
  }),
);

/** `gather` in which the two tensors broadcast and indices may be negative. Without `dim`, both are flattened. */
export const take_along_dim: Sig.take_along_dim = op(
  aten('take_along_dim(Tensor self, Tensor indices, int? dim=None) -> Tensor', {
    forms: ['function', 'method', 'out'],
    forward({ self, indices, dim }) {
      if (dim === null) return self.view(-1).gather(0, indices.view(-1));
      check(
        self.ndim === indices.ndim,
        'torch.take_along_dim(): input and indices should have the same number of dimensions, but got ' +
          `${self.ndim} dimensions for input, and ${indices.ndim} dimensions for indices`,
      );
      check(
        indices.dtype === int64,
        `torch.take_along_dim(): dtype of indices should be Long but got ${indices.dtype.scalarName}`,
      );
      const at = wrapDim(dim, self.ndim);
      const size = self.size(at);
      const sizes = infer_size(self.sizes.with(at, indices.sizes[at]), indices.sizes);
      return self.expand(sizes.with(at, size)).gather(at, indices.remainder(size).expand(sizes));
    },
  }),
);

/** The coordinates, one tensor for each dimension of `shape`, of row-major positions. */
export const unravel_index: Sig.unravel_index = op(
  // Scalars, since a size may be a bigint that no number holds.
  python('unravel_index(Tensor indices, Scalar[1] shape) -> Tensor[]', {
    forward({ indices, shape }) {
      checkType(isIntegral(indices.dtype), `expected 'indices' to be integer dtype, but got ${indices.dtype}`);
      const sizes = shape.map((size) => {
        checkType(
          categoryOf(size) === Category.integer,
          () => `expected 'shape' sequence to only contain ints, but got <class '${typeName(size)}'>`,
        );
        return BigInt(size as number | bigint);
      });
      checkValue(
        sizes.every((size) => size >= 0),
        `'shape' cannot have negative values, but got ${formatTuple(sizes)}`,
      );
      checkValue(
        !sizes.includes(0n) || indices.numel() === 0,
        `'shape' cannot have zero dimensions when 'indices' is non-empty, but got ${formatTuple(sizes)}`,
      );
      const positions = indices.to(int64);
      return sizes.map((size, dim) => {
        const step = sizes.slice(dim + 1).reduce((product, later) => product * later, 1n);
        checkValue(step < 2n ** 63n, 'Overflow when unpacking long long');
        return positions.floor_divide(step || 1n).remainder_(size || 1n);
      });
    },
  }),
);
