import { type Tensor, check, contiguous_format, promoteTypes, range } from '../../core/index.js';
import { type Sig, aten, op, python } from '../../dispatch/index.js';
import { zeros } from '../creation/filled.js';
import { diagonalDims, embedded } from '../views/slice.js';

/** Matrices of zeros across `dim1` and `dim2`, with the last dimension on a diagonal. */
export const diag_embed: Sig.diag_embed = op(
  aten('diag_embed(Tensor self, int offset=0, int dim1=-2, int dim2=-1) -> Tensor', {
    forms: ['function', 'method'],
    forward({ self, offset, dim1, dim2 }) {
      const dims = diagonalDims(dim1, dim2, self.ndim + 1);
      const side = self.size(-1) + Math.abs(offset);
      let next = 0;
      const sizes = range(self.ndim + 1).map((dim) => (dims.includes(dim) ? side : self.sizes[next++]));
      return embedded(self, sizes, (whole) => whole.diagonal(offset, dim1, dim2));
    },
    backward: { self: (g, { offset, dim1, dim2 }) => g.diagonal(offset, dim1, dim2) },
  }),
);

/** A matrix with a vector on a diagonal, or a copy of a matrix's diagonal. */
export const diag: Sig.diag = op(
  aten('diag(Tensor self, int diagonal=0) -> Tensor', {
    forms: ['function', 'method', 'out'],
    castsToOut: true,
    forward({ self, diagonal }) {
      check(self.ndim === 1 || self.ndim === 2, () => `diag(): Supports 1D or 2D tensors. Got ${self.ndim}D`);
      return self.ndim === 1 ? self.diag_embed(diagonal) : self.diagonal(diagonal).clone(contiguous_format);
    },
  }),
);

/** A matrix with all the elements on a diagonal. */
export const diagflat: Sig.diagflat = op(
  aten('diagflat(Tensor self, int offset=0) -> Tensor', {
    forms: ['function', 'method'],
    forward: ({ self, offset }) => self.ravel().diag_embed(offset),
  }),
);

/** The part of `whole` that each block takes. */
function placesOf(whole: Tensor, blocks: readonly Pick<Tensor, 'sizes'>[]): Tensor[] {
  let [top, left] = [0, 0];
  return blocks.map(({ sizes }) => {
    const [rows, columns] = [1, 1, ...sizes].slice(-2);
    const place = whole.narrow(0, top, rows).narrow(1, left, columns);
    [top, left] = [top + rows, left + columns];
    return place.view(sizes);
  });
}

const blockDiagonal = {
  forward({ tensors }: { tensors: readonly Tensor[] }): Tensor {
    if (tensors.length === 0) return zeros([1, 0]);
    tensors.forEach(({ ndim }, position) =>
      check(
        ndim <= 2,
        () =>
          `torch.block_diag: Input tensors must have 2 or fewer dimensions. Input ${position} has ${ndim} dimensions`,
      ),
    );
    const sizes = [-2, -1].map((dim) => tensors.reduce((sum, block) => sum + (block.sizes.at(dim) ?? 1), 0));
    const out = zeros(sizes, { dtype: tensors.map(({ dtype }) => dtype).reduce(promoteTypes) });
    placesOf(out, tensors).forEach((place, position) => place.copy_(tensors[position]));
    return out;
  },
  backward: {
    tensors: (g: Tensor, { tensors }: { tensors: readonly Pick<Tensor, 'sizes'>[] }): Tensor[] => placesOf(g, tensors),
  },
};

/** A matrix of zeros with the given blocks along its diagonal. A vector counts as one row. */
export const block_diag: Sig.block_diag = op(
  python('block_diag(Tensor... tensors) -> Tensor', blockDiagonal),
  aten('block_diag(Tensor[] tensors) -> Tensor', { forms: [], ...blockDiagonal }),
);

/** Sets the elements whose indices are all equal. With `wrap`, the diagonal of a tall matrix starts again below each square. */
export const fill_diagonal: Sig.fill_diagonal = op(
  aten('fill_diagonal(Tensor self, Scalar fill_value, bool wrap=False) -> Tensor', {
    forms: ['inplace'],
    forward({ self, fill_value, wrap }, target = self.clone()) {
      const { sizes, strides, offset, ndim } = target;
      check(ndim >= 2, 'dimensions must larger than 1');
      const [height, width] = sizes;
      check(ndim === 2 || sizes.every((size) => size === height), 'all dimensions of input must be of equal length');
      const step = strides.reduce((sum, stride) => sum + stride);
      for (let top = 0; top === 0 || (wrap && top < height); top += width + 1) {
        target.as_strided([Math.min(height - top, width)], [step], offset + top * strides[0]).fill_(fill_value);
      }
      return target;
    },
  }),
);
