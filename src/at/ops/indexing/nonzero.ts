import { type Tensor, bool, castTo, check, int64, newTensor, prims } from '../../core/index.js';
import { type Sig, aten, op, python } from '../../dispatch/index.js';
import { coordinatesOf, withRank } from './access.js';

function nonzeroRows(self: Tensor): Tensor {
  const positions = prims.nonzero(castTo(self, bool));
  const count = positions.numel();
  // As in PyTorch, each column is contiguous.
  const rows = newTensor([count, self.ndim], int64, [1, count]);
  const columns = self.ndim === 1 ? [positions] : coordinatesOf(positions, self.sizes);
  columns.forEach((column, dim) => prims.copy(rows.select(1, dim), column));
  return rows;
}

function nonzeroColumns(self: Tensor): Tensor[] {
  const rows = nonzeroRows(withRank(self));
  return withRank(self).sizes.map((_, dim) => rows.select(1, dim));
}

/** The indices of the elements that are not zero, one row for each. With `as_tuple`, one vector for each dimension. */
export const nonzero: Sig.nonzero = op(
  aten('nonzero(Tensor self) -> Tensor', {
    forms: ['function', 'method', 'out'],
    forward: ({ self }) => nonzeroRows(self),
    backward: null,
  }),
  python('nonzero(Tensor self, *, bool as_tuple) -> Tensor[]', {
    forms: ['function', 'method'],
    forward: ({ self, as_tuple }) => (as_tuple ? nonzeroColumns(self) : (nonzeroRows(self) as never)),
    backward: null,
  }),
  python('nonzero(Tensor self, *, bool as_tuple) -> Tensor', {
    forms: ['function', 'out'],
    checkOut: ({ as_tuple }) => check(!as_tuple, 'nonzero does not support the out kwarg when as_tuple is True'),
    forward: ({ self }) => nonzeroRows(self),
    backward: null,
  }),
);

/** `nonzero` with `as_tuple`, under ATen's name. */
export const nonzero_numpy: Sig.nonzero_numpy = op(
  aten('nonzero_numpy(Tensor self) -> Tensor[]', {
    forms: [],
    forward: ({ self }) => nonzeroColumns(self),
    backward: null,
  }),
);

/** The indices of the elements that are not zero, one row for each. */
export const argwhere: Sig.argwhere = op(
  aten('argwhere(Tensor self) -> Tensor', {
    forms: ['function', 'method'],
    forward: ({ self }) => nonzeroRows(self),
    backward: null,
  }),
);

/** `nonzero` with exactly `size` rows: cut short, or padded with `fill_value`. */
export const nonzero_static: Sig.nonzero_static = op(
  aten('nonzero_static(Tensor self, *, SymInt size, int fill_value=-1) -> Tensor', {
    forms: ['function', 'method', 'out'],
    forward({ self, size, fill_value }) {
      check(size >= 0, "nonzero_static: 'size' must be an non-negative integer");
      const rows = nonzeroRows(self);
      const out = newTensor([size, self.ndim], int64);
      prims.pad(out, rows.narrow(0, 0, Math.min(size, rows.sizes[0])), [0, 0], fill_value);
      return out;
    },
    backward: null,
  }),
);
