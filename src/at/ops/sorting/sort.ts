import { type Tensor, bool, check, int64, newTensor, preservedStrides, prims, wrapDim } from '../../core/index.js';
import { type Sig, aten, op } from '../../dispatch/index.js';
import { sizeAlong } from '../indexing/access.js';
import { chosen, chosenBackward } from '../reductions/reduce.js';

/** The positions of the first `count` elements in stable sorted order along `dim`. NaN is the largest value. */
export function sortedPositions(input: Tensor, dim: number, descending = false, count = sizeAlong(input, dim)): Tensor {
  if (input.ndim === 0) return newTensor([], int64);
  const out = newTensor(input.sizes.with(dim, count), int64);
  if (out.numel() > 0) prims.argSort(out, input, dim, descending);
  return out;
}

interface Sorting {
  readonly self: Tensor;
  readonly dim: number;
  readonly descending: boolean;
}

function argsortOf({ self, dim, descending }: Sorting): Tensor {
  const at = wrapDim(dim, self.ndim);
  check(!self.dtype.is_complex, ' Sort does not support complex dtypes on CPU');
  const positions = newTensor(self.sizes, int64, preservedStrides(self));
  if (self.ndim > 0 && self.numel() > 0) prims.argSort(positions, self, at, descending);
  return positions;
}

function sortOf(args: Sorting): [Tensor, Tensor] {
  const { self, dim } = args;
  const positions = argsortOf(args);
  const values = newTensor(self.sizes, self.dtype, positions.strides);
  if (self.ndim === 0) prims.copy(values, self);
  else prims.gather(values, self, wrapDim(dim, self.ndim), positions);
  return [values, positions];
}

const forms = ['function', 'method', 'out'] as const;

/** The elements in order along `dim`, and where each came from. NaN is the largest value. The sort is always stable. */
export const sort: Sig.sort = op(
  aten('sort(Tensor self, int dim=-1, bool descending=False) -> (Tensor values, Tensor indices)', {
    forms,
    forward: sortOf,
    backward: chosenBackward,
  }),
  aten(
    'sort.stable(Tensor self, *, bool? stable, int dim=-1, bool descending=False) -> (Tensor values, Tensor indices)',
    {
      forms,
      node: 'SortBackward1',
      forward: sortOf,
      backward: chosenBackward,
    },
  ),
);

/** The indices that `sort` gives. */
export const argsort: Sig.argsort = op(
  aten('argsort(Tensor self, int dim=-1, bool descending=False) -> Tensor', {
    forms,
    forward: argsortOf,
    backward: null,
  }),
  aten('argsort.stable(Tensor self, *, bool stable, int dim=-1, bool descending=False) -> Tensor', {
    forms,
    forward: argsortOf,
    backward: null,
  }),
);

/** The values that `sort` gives along the first dimension. */
export const msort: Sig.msort = op(
  aten('msort(Tensor self) -> Tensor', { forms, forward: ({ self }) => self.sort(0)[0] }),
);

/** The `k` largest or smallest elements along `dim`, and their indices. They always come in order, ties by index. */
export const topk: Sig.topk = op(
  aten(
    'topk(Tensor self, SymInt k, int dim=-1, bool largest=True, bool sorted=True) -> (Tensor values, Tensor indices)',
    {
      forms,
      forward({ self, k, dim, largest }) {
        const at = wrapDim(dim, self.ndim);
        check(k >= 0 && k <= sizeAlong(self, at), 'selected index k out of range');
        check(!self.dtype.is_complex, ' topk does not support complex dtypes on CPU');
        check(self.dtype !== bool, 'topk does not support bool dtypes on CPU');
        return chosen(self, at, sortedPositions(self, at, largest, k), true);
      },
      backward: chosenBackward,
    },
  ),
);
