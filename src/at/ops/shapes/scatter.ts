import { type Shape, type Tensor, check, formatShape, hasInternalOverlap, sameShape } from '../../core/index.js';
import { type Sig, aten, op } from '../../dispatch/index.js';
import { embedded, slice } from '../views/slice.js';

/** Writes `src` into the part of `whole` that a view shows. */
function withPart(whole: Tensor, src: Tensor, partOf: (whole: Tensor) => Tensor): Tensor {
  const part = partOf(whole);
  check(
    sameShape(part.sizes, src.sizes),
    () =>
      `expected src to have a size equal to the slice of self. src size = ${formatShape(src.sizes)}, ` +
      `slice size = ${formatShape(part.sizes)}`,
  );
  part.copy_(src);
  return whole;
}

/** A copy with `src` in place of `start:end:step` along `dim`. */
export const slice_scatter: Sig.slice_scatter = op(
  aten(
    'slice_scatter(Tensor self, Tensor src, int dim=0, SymInt? start=None, SymInt? end=None, SymInt step=1) -> Tensor',
    {
      forms: ['function', 'method', 'out'],
      forward: ({ self, src, dim, start, end, step }) =>
        withPart(self.clone(), src, (whole) => slice(whole, dim, start, end, step)),
    },
  ),
);

/** A copy with `src` in place of one position along `dim`. */
export const select_scatter: Sig.select_scatter = op(
  aten('select_scatter(Tensor self, Tensor src, int dim, SymInt index) -> Tensor', {
    forms: ['function', 'method'],
    forward: ({ self, src, dim, index }) => withPart(self.clone(), src, (whole) => whole.select(dim, index)),
  }),
);

/** A copy with `src` in place of a diagonal. */
export const diagonal_scatter: Sig.diagonal_scatter = op(
  aten('diagonal_scatter(Tensor self, Tensor src, int offset=0, int dim1=0, int dim2=1) -> Tensor', {
    forms: ['function', 'method'],
    forward: ({ self, src, offset, dim1, dim2 }) =>
      withPart(self.clone(), src, (whole) => whole.diagonal(offset, dim1, dim2)),
  }),
);

/** A copy that lies in its storage as the original does, since `as_strided` counts from the storage's start. */
function cloneWithStorage(self: Tensor): Tensor {
  if (hasInternalOverlap(self)) return self.clone();
  const whole: Shape = [Math.floor(self.storage.nbytes / self.dtype.itemsize)];
  return self.as_strided(whole, [1], 0).clone().as_strided(self.sizes, self.strides, self.offset);
}

/** A copy with `src` in place of what `as_strided` shows. */
export const as_strided_scatter: Sig.as_strided_scatter = op(
  aten(
    'as_strided_scatter(Tensor self, Tensor src, SymInt[] size, SymInt[] stride, SymInt? storage_offset=None) -> Tensor',
    {
      forms: ['function', 'method'],
      forward: ({ self, src, size, stride, storage_offset }) =>
        withPart(cloneWithStorage(self), src, (whole) => whole.as_strided(size, stride, storage_offset)),
      backward: {
        // PyTorch's formula, although it is the replaced part whose gradient it keeps.
        self: (g, { self, size, stride, storage_offset }) =>
          embedded(g.contiguous().as_strided(size, stride, storage_offset), self.sizes, (whole) =>
            whole.as_strided(size, stride, storage_offset),
          ).as_strided(self.sizes, self.strides),
        src: (g, { size, stride, storage_offset }) => g.contiguous().as_strided(size, stride, storage_offset),
      },
    },
  ),
);
