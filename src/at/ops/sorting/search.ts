import {
  type ScalarLike,
  Tensor,
  bool,
  castTo,
  check,
  checkKernel,
  formatShape,
  int32,
  int64,
  isRealNumber,
  newTensor,
  numelOf,
  prims,
  resultType,
  sameShape,
  wrapNumber,
} from '../../core/index.js';
import { type Sig, aten, op } from '../../dispatch/index.js';
import { gatherAlong, takeFlat } from '../indexing/access.js';
import { checkBounds } from '../indexing/bounds.js';

const asTensor = (value: Tensor | ScalarLike): Tensor => (value instanceof Tensor ? value : wrapNumber(value));

/** Where each value goes in `sorted`: one vector for all, or one for each row of `values`. They share a dtype. */
export function insertionPoints(sorted: Tensor, values: Tensor, after: boolean): Tensor {
  const out = newTensor(values.sizes, int64);
  if (out.numel() === 0) return out;
  const rows = numelOf(sorted.sizes.slice(0, -1));
  prims.searchSorted(out.view(rows, -1), sorted.reshape(rows, sorted.size(-1)), values.reshape(rows, -1), after);
  return out;
}

interface Search {
  readonly sorted_sequence: Tensor;
  readonly self: Tensor | ScalarLike;
  readonly out_int32: boolean;
  readonly right: boolean;
  readonly side?: string | null;
  readonly sorter?: Tensor | null;
}

function checkSorter(sorter: Tensor, sequence: Tensor): void {
  check(
    sameShape(sorter.sizes, sequence.sizes),
    () =>
      'torch.searchsorted(): boundary and sorter must have the same size, but got boundary tensor ' +
      `${formatShape(sequence.sizes)}and got sorter tensor ${formatShape(sorter.sizes)}`,
  );
  check(
    sorter.dtype === int64,
    `torch.searchsorted(): sorter must be a tensor of long dtype but got dtype ${sorter.dtype.scalarName}`,
  );
  checkBounds(sorter, 0, sorter.sizes.at(-1) ?? Infinity, () => 'torch.searchsorted(): sorter index out of range');
}

function search({ sorted_sequence: sequence, self, out_int32, right, side = null, sorter = null }: Search): Tensor {
  const values = asTensor(self);
  if (side !== null) {
    check(
      side === 'left' || side === 'right',
      `torch.searchsorted(): side can only be 'left' or 'right' but got ${side}`,
    );
    check(
      !right || side === 'right',
      `torch.searchsorted(): side and right can't be set to opposites, got side of ${side} while right was True`,
    );
  }
  if (sorter !== null) checkSorter(sorter, sequence);
  check(
    values.ndim > 0 || sequence.ndim === 1,
    'torch.searchsorted(): input value can be a scalar only when boundaries tensor dimension is 1, but we got ' +
      `boundaries tensor dim(${sequence.ndim}) and input value's dim(0) numel(1)`,
  );
  check(
    sequence.ndim > 0,
    'torch.searchsorted(): boundaries tensor should have positive dimension, but got 0 dimension',
  );
  check(
    sequence.ndim === 1 || sameShape(sequence.sizes.slice(0, -1), values.sizes.slice(0, -1)),
    () =>
      'torch.searchsorted(): boundaries tensor should be 1 dimension or the first N-1 dimensions of boundaries tensor ' +
      `and input value tensor must match, but we got boundaries tensor ${formatShape(sequence.sizes)} and input value ` +
      `tensor ${formatShape(values.sizes)}`,
  );
  const dtype = resultType([sequence, values]);
  if (values.numel() > 0) checkKernel('searchsorted_out_cpu', dtype, isRealNumber);
  const sorted = sorter === null ? sequence : gatherAlong(sequence, sequence.ndim - 1, sorter);
  const points = insertionPoints(castTo(sorted, dtype), castTo(values, dtype), right || side === 'right');
  return castTo(points, out_int32 ? int32 : int64);
}

const searching = { forms: ['function', 'out'], backward: null } as const;

/**
 * Where each value would go in the last dimension of `sorted_sequence`: before equal elements, or with `right` after.
 * `sorter` holds the indices that sort a sequence that is not in order.
 */
export const searchsorted: Sig.searchsorted = op(
  aten(
    'searchsorted.Tensor(Tensor sorted_sequence, Tensor self, *, bool out_int32=False, bool right=False, str? side=None, Tensor? sorter=None) -> Tensor',
    { ...searching, forward: search },
  ),
  aten(
    'searchsorted.Scalar(Tensor sorted_sequence, Scalar self, *, bool out_int32=False, bool right=False, str? side=None, Tensor? sorter=None) -> Tensor',
    { ...searching, forward: search },
  ),
);

function bucket({ boundaries, ...args }: Omit<Search, 'sorted_sequence'> & { boundaries: Tensor }): Tensor {
  check(boundaries.ndim === 1, `boundaries tensor must be 1 dimension, but got dim(${boundaries.ndim})`);
  return search({ ...args, sorted_sequence: boundaries });
}

/** The bucket of each value among rising `boundaries`. A value on a boundary goes below it, or with `right` above. */
export const bucketize: Sig.bucketize = op(
  aten('bucketize.Tensor(Tensor self, Tensor boundaries, *, bool out_int32=False, bool right=False) -> Tensor', {
    ...searching,
    forward: bucket,
  }),
  aten('bucketize.Scalar(Scalar self, Tensor boundaries, *, bool out_int32=False, bool right=False) -> Tensor', {
    ...searching,
    forward: bucket,
  }),
);

function membership(elements: Tensor, tests: Tensor, invert: boolean): Tensor {
  for (const { dtype } of [elements, tests]) {
    check(isRealNumber(dtype), `Unsupported input type encountered for isin(): ${dtype.scalarName}`);
  }
  if (tests.numel() === 0) return elements.new_full(elements.sizes, invert, { dtype: bool });
  const dtype = resultType([elements, tests]);
  const values = castTo(elements, dtype);
  const [sorted] = castTo(tests, dtype).reshape(-1).sort();
  // NaN sorts last, but would mislead the search.
  const searched = dtype.is_floating_point ? sorted.masked_fill(sorted.isnan(), Infinity) : sorted;
  const nearest = takeFlat(sorted, insertionPoints(searched, values, false).clamp_max_(sorted.numel() - 1));
  return invert ? values.ne(nearest) : values.eq(nearest);
}

/** Whether each of `elements` is among `test_elements`. `assume_unique` changes nothing. */
export const isin: Sig.isin = op(
  aten(
    'isin.Tensor_Tensor(Tensor elements, Tensor test_elements, *, bool assume_unique=False, bool invert=False) -> Tensor',
    {
      ...searching,
      forward: ({ elements, test_elements, invert }) => membership(elements, test_elements, invert),
    },
  ),
  aten(
    'isin.Tensor_Scalar(Tensor elements, Scalar test_element, *, bool assume_unique=False, bool invert=False) -> Tensor',
    {
      ...searching,
      forward: ({ elements, test_element, invert }) => membership(elements, wrapNumber(test_element), invert),
    },
  ),
  aten(
    'isin.Scalar_Tensor(Scalar element, Tensor test_elements, *, bool assume_unique=False, bool invert=False) -> Tensor',
    {
      ...searching,
      forward: ({ element, test_elements, invert }) => membership(wrapNumber(element), test_elements, invert),
    },
  ),
);
