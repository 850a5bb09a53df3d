import {
  type Shape,
  type Tensor,
  check,
  formatShape,
  int64,
  numbersOf,
  range,
  viewOf,
  wrapDim,
} from '../../core/index.js';
import { type Described, type Overload, type Sig, alias, aten, atenOf, op } from '../../dispatch/index.js';
import { cat, stack } from '../shapes/join.js';
import { slice } from './slice.js';

function pieces(self: Tensor, lengths: Shape, dim: number): Tensor[] {
  const at = wrapDim(dim, self.ndim);
  let start = 0;
  return lengths.map((length) => {
    const piece = viewOf(self, self.sizes.with(at, length), self.strides, self.offset + start * self.strides[at]);
    start += length;
    return piece;
  });
}

function joined(grads: readonly Tensor[], { self, dim }: { self: Described; dim: number }): Tensor | null {
  return grads.length === 0 ? null : cat(grads, wrapDim(dim, self.sizes.length));
}

/** Views of consecutive parts along `dim`, with the given sizes. */
export const split_with_sizes: Sig.split_with_sizes = op(
  aten('split_with_sizes(Tensor(a -> *) self, SymInt[] split_sizes, int dim=0) -> Tensor(a)[]', {
    forms: ['function', 'method'],
    forward({ self, split_sizes, dim }) {
      check(self.ndim > 0, 'split expects at least a 1-dimensional tensor');
      const size = self.size(dim);
      check(
        split_sizes.every((length) => length >= 0),
        () =>
          `split_with_sizes expects split_sizes have only non-negative entries, but got split_sizes=${formatShape(split_sizes)}`,
      );
      check(
        split_sizes.reduce((sum, length) => sum + length, 0) === size,
        () =>
          `split_with_sizes expects split_sizes to sum exactly to ${size} (input tensor's size at dimension ${dim}), ` +
          `but got split_sizes=${formatShape(split_sizes)}`,
      );
      return pieces(self, split_sizes, dim);
    },
    backward: { self: joined },
  }),
);

/** Views of consecutive parts along `dim`: of one size, apart from a shorter last one, or of the listed sizes. */
export const split: Sig.split = op(
  aten('split.Tensor(Tensor(a -> *) self, SymInt split_size, int dim=0) -> Tensor(a)[]', {
    forms: ['function', 'method'],
    forward({ self, split_size, dim }) {
      check(self.ndim > 0, 'split expects at least a 1-dimensional tensor');
      check(split_size >= 0, () => `split expects split_size be non-negative, but got split_size=${split_size}`);
      const size = self.size(dim);
      check(
        split_size > 0 || size === 0,
        () => `split_size can only be 0 if dimension size is 0, but got dimension size of ${size}`,
      );
      const count = Math.ceil(size / split_size) || 1;
      return pieces(
        self,
        range(count).map((i) => Math.min(split_size, size - i * split_size)),
        dim,
      );
    },
    backward: { self: joined },
  }),
  aten('split.sizes(Tensor(a -> *) self, SymInt[] split_size, int dim=0) -> Tensor(a)[]', {
    forms: ['function', 'method'],
    forward: ({ self, split_size, dim }) => self.split_with_sizes(split_size, dim),
  }),
);

/** Views of at most `chunks` consecutive parts along `dim`, all of one size apart from a shorter last one. */
export const chunk: Sig.chunk = op(
  aten('chunk(Tensor(a -> *) self, int chunks, int dim=0) -> Tensor(a)[]', {
    forms: ['function', 'method'],
    forward({ self, chunks, dim }) {
      check(self.ndim > 0, 'chunk expects at least a 1-dimensional tensor');
      check(chunks > 0, () => `chunk expects \`chunks\` to be greater than 0, got: ${chunks}`);
      const size = self.size(dim);
      return size === 0 ? self.split_with_sizes(range(chunks).fill(0), dim) : self.split(Math.ceil(size / chunks), dim);
    },
  }),
);

/** Another name for `split`. */
export const unsafe_split: Sig.unsafe_split = alias('unsafe_split', split);

/** Another name for `split_with_sizes`. */
export const unsafe_split_with_sizes: Sig.unsafe_split_with_sizes = alias('unsafe_split_with_sizes', split_with_sizes);

/** Another name for `chunk`. */
export const unsafe_chunk: Sig.unsafe_chunk = alias('unsafe_chunk', chunk);

/** A view of each position along `dim`, without that dimension. */
export const unbind: Sig.unbind = op(
  aten('unbind.int(Tensor(a -> *) self, int dim=0) -> Tensor(a)[]', {
    forms: ['function', 'method'],
    forward({ self, dim }) {
      const at = wrapDim(dim, self.ndim);
      const [sizes, strides] = [self.sizes.toSpliced(at, 1), self.strides.toSpliced(at, 1)];
      return range(self.size(at)).map((i) => viewOf(self, sizes, strides, self.offset + i * self.strides[at]));
    },
    backward: { self: (grads, { dim }) => stack(grads, dim) },
  }),
);

function checkHasDims(self: Tensor): void {
  check(self.ndim > 0, 'tensor_split expected at least a 1-dimensional tensor, but got a tensor with 0 dims');
}

function splitAt(self: Tensor, indices: Shape, dim: number): Tensor[] {
  checkHasDims(self);
  return [0, ...indices].map((start, i) => slice(self, dim, start, indices[i] ?? null));
}

function splitInto(self: Tensor, sections: number, dim: number): Tensor[] {
  checkHasDims(self);
  const size = self.size(dim);
  check(sections > 0, () => `number of sections must be larger than 0, got ${sections}`);
  const starts = range(sections).map((i) => i * Math.floor(size / sections) + Math.min(i, size % sections));
  return splitAt(self, starts.slice(1), dim);
}

/** Views of parts along `dim`: exactly `sections` of nearly equal size, or those between the given `indices`. */
export const tensor_split: Sig.tensor_split = op(
  aten(
    'tensor_split.tensor_indices_or_sections(Tensor(a -> *) self, Tensor tensor_indices_or_sections, int dim=0) -> Tensor(a)[]',
    {
      forms: ['function', 'method'],
      forward({ self, tensor_indices_or_sections: where, dim }) {
        checkHasDims(self);
        check(
          where.dtype === int64,
          () =>
            `tensor_split expected tensor_indices_or_sections to have dtype of long, but got ${where.dtype.scalarName}`,
        );
        check(
          where.ndim <= 1,
          () =>
            'tensor_split expected tensor_indices_or_sections to be a zero-dimensional or one-dimensional tensor, ' +
            `but got a tensor with ${where.ndim} dims`,
        );
        const numbers = [...numbersOf(where)];
        return where.ndim === 0 ? splitInto(self, numbers[0], dim) : splitAt(self, numbers, dim);
      },
    },
  ),
  aten('tensor_split.sections(Tensor(a -> *) self, SymInt sections, int dim=0) -> Tensor(a)[]', {
    forms: ['function', 'method'],
    forward: ({ self, sections, dim }) => splitInto(self, sections, dim),
  }),
  aten('tensor_split.indices(Tensor(a -> *) self, SymInt[] indices, int dim=0) -> Tensor(a)[]', {
    forms: ['function', 'method'],
    forward: ({ self, indices, dim }) => splitAt(self, indices, dim),
  }),
);

/** The overloads of a split along a fixed dimension. */
function splitAlong(name: string, rank: number, wanted: number): Overload[] {
  const dimOf = ({ ndim }: Tensor): number => {
    check(
      ndim >= rank,
      () =>
        `torch.${name} requires a tensor with at least ${rank} dimension, but got a tensor with ${ndim} dimensions!`,
    );
    return Math.min(wanted, ndim - 1);
  };
  return [
    atenOf<{ self: Tensor; sections: number }, Tensor[]>(
      `${name}.int(Tensor(a -> *) self, int sections) -> Tensor(a)[]`,
      {
        forms: ['function', 'method'],
        forward({ self, sections }) {
          const dim = dimOf(self);
          check(
            self.sizes[dim] % sections === 0,
            () =>
              `torch.${name} attempted to split along dimension ${dim}, but the size of the dimension ` +
              `${self.sizes[dim]} is not divisible by the split_size ${sections}!`,
          );
          return splitInto(self, sections, dim);
        },
      },
    ),
    atenOf<{ self: Tensor; indices: Shape }, Tensor[]>(
      `${name}.array(Tensor(a -> *) self, int[] indices) -> Tensor(a)[]`,
      {
        forms: ['function', 'method'],
        forward: ({ self, indices }) => splitAt(self, indices, dimOf(self)),
      },
    ),
  ];
}

/** `tensor_split` along the rows. A number of sections must divide them. */
export const vsplit: Sig.vsplit = op(...splitAlong('vsplit', 2, 0));

/** `tensor_split` along the columns, or along a vector. A number of sections must divide them. */
export const hsplit: Sig.hsplit = op(...splitAlong('hsplit', 1, 1));

/** `tensor_split` along the third dimension. A number of sections must divide it. */
export const dsplit: Sig.dsplit = op(...splitAlong('dsplit', 3, 2));
