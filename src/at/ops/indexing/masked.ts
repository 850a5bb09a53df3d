import {
  type DType,
  type ScalarLike,
  type Shape,
  Tensor,
  bool,
  broadcastView,
  castTo,
  check,
  checkFits,
  checkNoInternalOverlap,
  checkNoPartialOverlap,
  firstElement,
  hasInternalOverlap,
  infer_size,
  newTensor,
  packed,
  prims,
  safeFrom,
  scalarTensor,
  viewOf,
  warn,
} from '../../core/index.js';
import { type Sig, aten, checkResultShape, op, saving } from '../../dispatch/index.js';
import { embedded } from '../views/slice.js';
import { checkApart, destination, putFlat, takeFlat } from './access.js';

export function checkScalarTensor(name: string, value: Tensor): void {
  check(
    value.ndim === 0,
    () => `${name} only supports a 0-dimensional value tensor, but got tensor with ${value.ndim} dimension(s).`,
  );
}

/** A number or a 0-d tensor as a 0-d tensor of a dtype, which must hold it. */
export function fillValue(value: Tensor | ScalarLike, dtype: DType): Tensor {
  const isTensor = value instanceof Tensor;
  if (!isTensor || value.dtype !== dtype) checkFits(isTensor ? firstElement(value) : value, dtype);
  return isTensor ? castTo(value, dtype) : scalarTensor(value, dtype);
}

/** The fills let an expanded tensor be written, where other ops refuse. Returns whether `target` is one. */
export function warnIfExpanded(name: string, target: Tensor): boolean {
  if (!hasInternalOverlap(target)) return false;
  warn(
    `Use of ${name} on expanded tensors is deprecated. Please clone() the tensor before performing this operation. ` +
      'This also applies to advanced indexing e.g. tensor[mask] = scalar',
  );
  return true;
}

/** The shape of a masked op's result. In place, the mask must broadcast to `target`. */
function maskedSizes(self: Tensor, mask: Tensor, target: Tensor | undefined): Shape {
  if (target === undefined) return infer_size(mask.sizes, self.sizes);
  checkResultShape(target, infer_size(self.sizes, mask.sizes));
  return self.sizes;
}

function fillMasked(
  { self, mask, value }: { self: Tensor; mask: Tensor; value: Tensor | ScalarLike },
  target: Tensor | undefined,
): Tensor {
  const out = target ?? newTensor(maskedSizes(self, mask, undefined), self.dtype);
  if (value instanceof Tensor) checkScalarTensor('masked_fill_', value);
  check(
    mask.dtype === bool,
    () => `masked_fill_ only supports boolean masks, but got mask with dtype ${mask.dtype.cppName}`,
  );
  if (target !== undefined) {
    checkNoPartialOverlap(target, mask);
    maskedSizes(self, mask, target);
  }
  const filler = safeFrom(out, fillValue(value, self.dtype));
  if (warnIfExpanded('masked_fill_', out)) {
    // Elements share memory, so writing the unmasked ones back would undo the fill.
    const positions = prims.nonzero(broadcastView(mask, out.sizes));
    return putFlat(out, positions, broadcastView(filler, positions.sizes), 'replace');
  }
  prims.where(out, safeFrom(out, mask), filler, self);
  return out;
}

/** Puts one value wherever `mask`, which broadcasts, is true. */
export const masked_fill: Sig.masked_fill = op(
  aten('masked_fill.Tensor(Tensor self, Tensor mask, Tensor value) -> Tensor', {
    forms: ['function', 'method', 'inplace'],
    node: 'MaskedFillBackward1',
    forward: fillMasked,
    backward: {
      self: saving('mask', (g, { mask }) => g.masked_fill(mask, 0)),
      value: saving('mask', (g, { mask }) => g.where(mask, 0).sum()),
    },
  }),
  aten('masked_fill.Scalar(Tensor self, Tensor mask, Scalar value) -> Tensor', {
    forms: ['function', 'method', 'inplace'],
    forward: fillMasked,
    backward: { self: saving('mask', (g, { mask }) => g.masked_fill(mask, 0)) },
  }),
);

/** The elements where `mask` is true, in row-major order, as a vector. The two broadcast. */
export const masked_select: Sig.masked_select = op(
  aten('masked_select(Tensor self, Tensor mask) -> Tensor', {
    forms: ['function', 'method', 'out'],
    checkOut: ({ self, mask }, out) => checkApart(out, self, mask),
    forward({ self, mask }) {
      check(mask.dtype === bool, 'masked_select: expected BoolTensor for mask');
      const sizes = maskedSizes(self, mask, undefined);
      return takeFlat(broadcastView(self, sizes), prims.nonzero(broadcastView(mask, sizes)));
    },
    backward: {
      self: saving('mask', (g, { self, mask }) =>
        g.new_zeros(infer_size(self.sizes, mask.sizes)).masked_scatter_(mask, g),
      ),
    },
  }),
);

/** The inverse of `masked_select`: fills the places where `mask` is true with the first elements of `source`. */
export const masked_scatter: Sig.masked_scatter = op(
  aten('masked_scatter(Tensor self, Tensor mask, Tensor source) -> Tensor', {
    forms: ['function', 'method', 'inplace'],
    forward({ self, mask, source }, target) {
      const sizes = target?.sizes ?? maskedSizes(self, mask, undefined);
      if (target !== undefined) checkNoInternalOverlap(target);
      check(
        self.dtype === source.dtype,
        () =>
          `masked_scatter: expected self and source to have same dtypes but got${self.dtype.scalarName} and ${source.dtype.scalarName}`,
      );
      const wholeMask = mask.expand(sizes);
      check(
        mask.dtype === bool,
        () => `masked_scatter_ only supports boolean masks, but got mask with dtype ${mask.dtype.scalarName}`,
      );
      const positions = prims.nonzero(wholeMask);
      check(positions.numel() <= source.numel(), 'Number of elements of source < number of ones in mask');
      const values = viewOf(packed(source), positions.sizes, [1]);
      return putFlat(destination(broadcastView(self, sizes), target), positions, values, 'replace');
    },
    backward: {
      self: saving('mask', (g, { mask }) => g.masked_fill(mask, 0)),
      source: saving('mask', (g, { mask, source }) => {
        const used = g.masked_select(mask);
        return embedded(used, source.sizes, (whole) => whole.view(-1).narrow(0, 0, used.numel()));
      }),
    },
  }),
);
