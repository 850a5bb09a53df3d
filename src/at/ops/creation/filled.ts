import {
  type DType,
  type MemoryFormat,
  type ScalarLike,
  type Shape,
  type Tensor,
  check,
  categoryOf,
  defaultDTypeOf,
  preserve_format,
  stridesInFormat,
  contiguousStrides,
  formatShape,
  get_default_dtype,
  newTensor,
  prims,
} from '../../core/index.js';
import { type Sig, aten, op } from '../../dispatch/index.js';
import { checkFill, stridesLike } from './copy.js';

/** The keywords that every factory's schema ends with. */
export const OPTIONS = 'ScalarType? dtype=None, Layout? layout=None, Device? device=None, bool? pin_memory=None';

/** Those of the `_like` factories. */
export const LIKE_OPTIONS =
  'ScalarType? dtype=None, Layout? layout=None, Device? device=None, bool? pin_memory=None, MemoryFormat? memory_format=None';

export function checkSizes(sizes: Shape): void {
  for (const size of sizes) {
    check(size >= 0, () => `Trying to create tensor with negative dimension ${size}: ${formatShape(sizes)}`);
  }
}

export function filled(
  sizes: Shape,
  value: ScalarLike,
  dtype: DType,
  strides: Shape = contiguousStrides(sizes),
): Tensor {
  checkSizes(sizes);
  const out = newTensor(sizes, dtype, strides);
  checkFill(value, out);
  prims.fill(out, value);
  return out;
}

export interface Like {
  readonly self: Tensor;
  readonly dtype: DType | null;
  readonly memory_format: MemoryFormat | null;
}

export function emptyOf(sizes: Shape, dtype: DType | null, strides?: Shape): Tensor {
  checkSizes(sizes);
  return newTensor(sizes, dtype ?? get_default_dtype(), strides);
}

export function emptyLike({ self, dtype, memory_format }: Like): Tensor {
  return newTensor(self.sizes, dtype ?? self.dtype, stridesLike(self, memory_format));
}

function filledLike({ self, dtype, memory_format }: Like, value: ScalarLike): Tensor {
  return filled(self.sizes, value, dtype ?? self.dtype, stridesLike(self, memory_format));
}

function emptyStrided(sizes: Shape, strides: Shape, dtype: DType | null): Tensor {
  checkSizes(sizes);
  check(
    sizes.length === strides.length,
    () => `dimensionality of sizes (${sizes.length}) must match dimensionality of strides (${strides.length})`,
  );
  check(
    sizes.includes(0) || strides.every((stride, dim) => stride >= 0 || sizes[dim] === 1),
    () => `Storage size calculation overflowed with sizes=${formatShape(sizes)} and strides=${formatShape(strides)}`,
  );
  return emptyOf(sizes, dtype, strides);
}

/** A tensor whose elements are yet to be written. */
export const empty: Sig.empty = op(
  aten(`empty.memory_format(SymInt[] size, *, ${LIKE_OPTIONS}) -> Tensor`, {
    forms: ['function', 'out'],
    forward({ size, dtype, memory_format }) {
      check(memory_format !== preserve_format, 'unsupported memory format Preserve');
      return emptyOf(size, dtype, memory_format ? stridesInFormat(size, memory_format) : undefined);
    },
    backward: null,
  }),
);

/** `empty` with the given strides. */
export const empty_strided: Sig.empty_strided = op(
  aten(`empty_strided(SymInt[] size, SymInt[] stride, *, ${OPTIONS}) -> Tensor`, {
    forward: ({ size, stride, dtype }) => emptyStrided(size, stride, dtype),
    backward: null,
  }),
);

/** `empty` with the dimensions laid out in memory in the given order, the outermost first. */
export const empty_permuted: Sig.empty_permuted = op(
  aten(`empty_permuted(SymInt[] size, int[] physical_layout, *, ${OPTIONS}) -> Tensor`, {
    forward({ size, physical_layout: order, dtype }) {
      check(
        order.length === size.length,
        () =>
          'Number of dimensions in size does not match the length of the physical_layout; i.e. ' +
          `len(size) = ${size.length} is not equal to len(physical_layout) = ${order.length}`,
      );
      order.forEach((dim, i) => {
        check(
          dim >= 0 && dim < size.length,
          () =>
            `Dimension out of range (expected to be between 0 and ${size.length - 1}, but got ${dim} at index ${i}).  ` +
            'NB: negative dims not currently supported; file an issue if you want it.',
        );
        check(order.indexOf(dim) === i, 'Duplicate dim not allowed');
      });
      return emptyOf(
        order.map((dim) => size[dim]),
        dtype,
      ).permute(order.map((_, dim) => order.indexOf(dim)));
    },
    backward: null,
  }),
);

/** A tensor of zeros. */
export const zeros: Sig.zeros = op(
  aten(`zeros(SymInt[] size, *, ${OPTIONS}) -> Tensor`, {
    forms: ['function', 'out'],
    forward({ size, dtype }) {
      check(
        size.every((length) => length >= 0),
        'zeros: Dimension size must be non-negative.',
      );
      return filled(size, 0, dtype ?? get_default_dtype());
    },
    backward: null,
  }),
);

/** A tensor of ones. */
export const ones: Sig.ones = op(
  aten(`ones(SymInt[] size, *, ${OPTIONS}) -> Tensor`, {
    forms: ['function', 'out'],
    forward: ({ size, dtype }) => filled(size, 1, dtype ?? get_default_dtype()),
    backward: null,
  }),
);

/** A tensor of one value. A whole number gives int64, even when written `1.0`: pass `dtype` to get floats. */
export const full: Sig.full = op(
  aten(`full(SymInt[] size, Scalar fill_value, *, ${OPTIONS}) -> Tensor`, {
    forms: ['function', 'out'],
    forward: ({ size, fill_value, dtype }) => filled(size, fill_value, dtype ?? defaultDTypeOf(categoryOf(fill_value))),
    backward: null,
  }),
);

/** A 0-d tensor, by default of the default float dtype. */
export const scalar_tensor: Sig.scalar_tensor = op(
  aten(`scalar_tensor(Scalar s, *, ${OPTIONS}) -> Tensor`, {
    forward: ({ s, dtype }) => filled([], s, dtype ?? get_default_dtype()),
    backward: null,
  }),
);

/** `empty` with a tensor's shape, dtype and order in memory. */
export const empty_like: Sig.empty_like = op(
  aten(`empty_like(Tensor self, *, ${LIKE_OPTIONS}) -> Tensor`, { forward: emptyLike, backward: null }),
);

/** Zeros with a tensor's shape, dtype and order in memory. */
export const zeros_like: Sig.zeros_like = op(
  aten(`zeros_like(Tensor self, *, ${LIKE_OPTIONS}) -> Tensor`, {
    forward: (args) => filledLike(args, 0),
    backward: null,
  }),
);

/** Ones with a tensor's shape, dtype and order in memory. */
export const ones_like: Sig.ones_like = op(
  aten(`ones_like(Tensor self, *, ${LIKE_OPTIONS}) -> Tensor`, {
    forward: (args) => filledLike(args, 1),
    backward: null,
  }),
);

/** One value, with a tensor's shape, dtype and order in memory. */
export const full_like: Sig.full_like = op(
  aten(`full_like(Tensor self, Scalar fill_value, *, ${LIKE_OPTIONS}) -> Tensor`, {
    forward: (args) => filledLike(args, args.fill_value),
    backward: null,
  }),
);

/** `empty`, by default of this tensor's dtype. */
export const new_empty: Sig.new_empty = op(
  aten(`new_empty(Tensor self, SymInt[] size, *, ${OPTIONS}) -> Tensor`, {
    forms: ['method'],
    forward: ({ self, size, dtype }) => emptyOf(size, dtype ?? self.dtype),
    backward: null,
  }),
);

/** `empty_strided`, by default of this tensor's dtype. */
export const new_empty_strided: Sig.new_empty_strided = op(
  aten(`new_empty_strided(Tensor self, SymInt[] size, SymInt[] stride, *, ${OPTIONS}) -> Tensor`, {
    forms: ['method'],
    forward: ({ self, size, stride, dtype }) => emptyStrided(size, stride, dtype ?? self.dtype),
    backward: null,
  }),
);

/** A tensor of zeros, by default of this tensor's dtype. */
export const new_zeros: Sig.new_zeros = op(
  aten(`new_zeros(Tensor self, SymInt[] size, *, ${OPTIONS}) -> Tensor`, {
    forms: ['method'],
    forward: ({ self, size, dtype }) => filled(size, 0, dtype ?? self.dtype),
    backward: null,
  }),
);

/** A tensor of ones, by default of this tensor's dtype. */
export const new_ones: Sig.new_ones = op(
  aten(`new_ones(Tensor self, SymInt[] size, *, ${OPTIONS}) -> Tensor`, {
    forms: ['method'],
    forward: ({ self, size, dtype }) => filled(size, 1, dtype ?? self.dtype),
    backward: null,
  }),
);

/** A tensor of one value, by default of this tensor's dtype. */
export const new_full: Sig.new_full = op(
  aten(`new_full(Tensor self, SymInt[] size, Scalar fill_value, *, ${OPTIONS}) -> Tensor`, {
    forms: ['method'],
    forward: ({ self, size, fill_value, dtype }) => filled(size, fill_value, dtype ?? self.dtype),
    backward: null,
  }),
);

function identity(rows: number, columns: number, dtype: DType | null): Tensor {
  check(rows >= 0, () => `n must be greater or equal to 0, got ${rows}`);
  check(columns >= 0, () => `m must be greater or equal to 0, got ${columns}`);
  const out = emptyOf([rows, columns], dtype);
  prims.fill(out.diagonal(), 1);
  return out;
}

/** A matrix with ones on the diagonal and zeros elsewhere. */
export const eye: Sig.eye = op(
  aten(`eye(SymInt n, *, ${OPTIONS}) -> Tensor`, {
    forms: ['function', 'out'],
    forward: ({ n, dtype }) => identity(n, n, dtype),
    backward: null,
  }),
  aten(`eye.m(SymInt n, SymInt m, *, ${OPTIONS}) -> Tensor`, {
    forms: ['function', 'out'],
    forward: ({ n, m, dtype }) => identity(n, m, dtype),
    backward: null,
  }),
);
