import {
  type Geometry,
  type Tensor,
  canCast,
  castTo,
  check,
  checkNoOverlap,
  checkType,
  checkValue,
  contiguous_format,
  formatShape,
  newTensor,
  prims,
  resultType,
  sameShape,
  stridesInFormat,
  suggestedFormat,
  wrapDim,
} from '../../core/index.js';
import { type Described, type Sig, alias, aten, op } from '../../dispatch/index.js';
import { atleast_1d, atleast_2d, atleast_3d } from '../views/at-least.js';

/** A tensor of shape `[0]` joins with any other. */
const isSkipped = ({ sizes }: Geometry): boolean => sizes.length === 1 && sizes[0] === 0;

function concatenated(tensors: readonly Tensor[], dim: number): Tensor {
  const numberAt = tensors.findIndex(({ ndim }) => ndim === 0);
  check(numberAt < 0, () => `zero-dimensional tensor (at position ${numberAt}) cannot be concatenated`);
  checkValue(tensors.length > 0, 'torch.cat(): expected a non-empty list of Tensors');
  const dtype = resultType(tensors);
  const parts = tensors.filter((tensor) => !isSkipped(tensor));
  if (parts.length === 0) return newTensor([0], dtype);
  const first = parts[0].sizes;
  const at = wrapDim(dim, first.length);
  tensors.forEach((tensor, position) => {
    if (isSkipped(tensor)) return;
    const { sizes } = tensor;
    check(
      sizes.length === first.length,
      () => `Tensors must have same number of dimensions: got ${first.length} and ${sizes.length}`,
    );
    const wrong = sizes.findIndex((size, other) => other !== at && size !== first[other]);
    check(
      wrong < 0,
      () =>
        `Sizes of tensors must match except in dimension ${at}. Expected size ${first[wrong]} but got size ` +
        `${sizes[wrong]} for tensor number ${position} in the list.`,
    );
  });
  const sizes = first.with(
    at,
    parts.reduce((sum, part) => sum + part.sizes[at], 0),
  );
  const format = suggestedFormat(tensors[0]);
  const isShared = tensors.every((tensor) => suggestedFormat(tensor) === format);
  const out = newTensor(sizes, dtype, stridesInFormat(sizes, isShared ? format : contiguous_format));
  prims.concat(
    out,
    parts.map((part) => castTo(part, dtype)),
    at,
  );
  return out;
}

function checkOut({ tensors }: { tensors: readonly Tensor[] }, out: Tensor): void {
  checkType(
    tensors.length === 0 || canCast(resultType(tensors), out.dtype),
    () => `torch.cat(): input types can't be cast to the desired output type ${out.dtype.scalarName}`,
  );
  for (const tensor of tensors) checkNoOverlap(out, tensor);
}

function catBackward(grad: Tensor, { tensors, dim }: { tensors: readonly Described[]; dim: number }): Tensor[] {
  let end = 0;
  return tensors.map((input) => {
    if (isSkipped(input)) return grad.new_zeros([0]);
    const length = input.sizes[wrapDim(dim, grad.ndim)];
    end += length;
    return grad.narrow(dim, end - length, length);
  });
}

const JOINING = { forms: ['function', 'out'], castsToOut: true, checkOut } as const;

/** Joins tensors along a dimension that they have. Their other sizes must match. */
export const cat: Sig.cat = op(
  aten('cat(Tensor[] tensors, int dim=0) -> Tensor', {
    ...JOINING,
    forward: ({ tensors, dim }) => concatenated(tensors, dim),
    backward: { tensors: catBackward },
  }),
);

/** Another name for `cat`. */
export const concat: Sig.concat = alias('concat', cat);

/** Another name for `cat`. */
export const concatenate: Sig.concatenate = alias('concatenate', cat);

function nonEmpty(name: string, tensors: readonly Tensor[]): readonly Tensor[] {
  check(tensors.length > 0, () => `${name} expects a non-empty TensorList`);
  return tensors;
}

/** Joins tensors of one shape along a new dimension. */
export const stack: Sig.stack = op(
  aten('stack(Tensor[] tensors, int dim=0) -> Tensor', {
    ...JOINING,
    forward({ tensors, dim }) {
      const [{ sizes }] = nonEmpty('stack', tensors);
      const at = wrapDim(dim, sizes.length + 1);
      const wrong = tensors.findIndex((tensor) => !sameShape(tensor.sizes, sizes));
      check(
        wrong < 0,
        () =>
          `stack expects each tensor to be equal size, but got ${formatShape(sizes)} at entry 0 and ` +
          `${formatShape(tensors[wrong].sizes)} at entry ${wrong}`,
      );
      if (at === sizes.length)
        return concatenated(
          tensors.map((tensor) => tensor.unsqueeze(at)),
          at,
        );
      return concatenated(tensors, at).view(sizes.toSpliced(at, 0, tensors.length));
    },
    backward: { tensors: (g, { dim }) => g.unbind(dim) },
  }),
);

/** Joins tensors along their columns, or vectors end to end. */
export const hstack: Sig.hstack = op(
  aten('hstack(Tensor[] tensors) -> Tensor', {
    ...JOINING,
    forward: ({ tensors }) => cat(atleast_1d(nonEmpty('hstack', tensors)), tensors[0].ndim > 1 ? 1 : 0),
  }),
);

/** Joins tensors along their rows. A vector counts as one row. */
export const vstack: Sig.vstack = op(
  aten('vstack(Tensor[] tensors) -> Tensor', {
    ...JOINING,
    forward: ({ tensors }) => cat(atleast_2d(nonEmpty('vstack', tensors))),
  }),
);

/** Another name for `vstack`. */
export const row_stack: Sig.row_stack = alias('row_stack', vstack);

/** Joins tensors along the third dimension, after `atleast_3d`. */
export const dstack: Sig.dstack = op(
  aten('dstack(Tensor[] tensors) -> Tensor', {
    ...JOINING,
    forward: ({ tensors }) => cat(atleast_3d(nonEmpty('dstack', tensors)), 2),
  }),
);

const asColumns = (tensor: Tensor): Tensor => (tensor.ndim < 2 ? tensor.reshape([tensor.numel(), 1]) : tensor);

/** Joins tensors along their columns. A vector counts as one column. */
export const column_stack: Sig.column_stack = op(
  aten('column_stack(Tensor[] tensors) -> Tensor', {
    ...JOINING,
    forward: ({ tensors }) => cat(nonEmpty('column_stack', tensors).map(asColumns), 1),
  }),
);
