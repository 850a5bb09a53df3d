// Entries from the parts that a user or a file gives. Indices are always checked, since a wrong one gives wrong answers.
import {
  type Layout,
  type Shape,
  type Tensor,
  check,
  checkImplemented,
  formatShape,
  int32,
  int64,
  sameShape,
  sparse_csr,
} from '../core/index.js';
import * as torch from '../generated/namespaces/torch.js';
import { type Entries, coordinates, isAscending, keysOf } from './entries.js';

function checkSizes(sizes: Shape): void {
  check(
    sizes.every((size) => size >= 0),
    `Trying to create tensor with negative dimension: ${formatShape(sizes)}`,
  );
}

export function checkedCoordinates(
  indices: Tensor,
  values: Tensor,
  given: Shape | null,
  isCoalesced: boolean,
): Entries {
  check(indices.ndim === 2, `indices must be sparse_dim x nnz, but got: ${formatShape(indices.sizes)}`);
  const [sparse, count] = indices.sizes;
  const [lowest, highest] =
    count > 0 ? [indices.amin(1), indices.amax(1)].map((one) => one.tolist<number[]>()) : [[], []];
  const sizes = given ?? [
    ...Array.from({ length: sparse }, (_, dim) => Number(highest[dim] ?? -1) + 1),
    ...values.sizes.slice(1),
  ];
  check(
    sizes.length === sparse + values.ndim - 1,
    `'len(size) == sparse_dim + dense_dim' is not satisfied: len(size) = ${sizes.length}, sparse_dim = ${sparse}, ` +
      `dense_dim = ${values.ndim - 1}`,
  );
  highest.forEach((index, dim) => {
    check(lowest[dim] >= 0, `found negative index ${lowest[dim]} for dim ${dim}`);
    check(
      index < sizes[dim],
      `size is inconsistent with indices: for dim ${dim}, size is ${sizes[dim]} but found index ${index}`,
    );
  });
  checkSizes(sizes);
  check(
    values.sizes[0] === count,
    `indices and values must have same nnz, but got nnz from indices: ${count}, nnz from values: ${values.sizes[0]}`,
  );
  const expected = [count, ...sizes.slice(sparse)];
  check(
    sameShape(values.sizes, expected),
    `values has incorrect size, expected ${formatShape(expected)}, got ${formatShape(values.sizes)}`,
  );
  check(
    !isCoalesced || isAscending(keysOf({ indices, sizes })),
    'cannot set is_coalesced to true if indices correspond to uncoalesced COO tensor',
  );
  return coordinates(indices, values, sizes, isCoalesced);
}

const WORDS = {
  sparse_csr: { outer: 'crow_indices', inner: 'col_indices', lines: 'rows', width: 'ncols' },
  sparse_csc: { outer: 'ccol_indices', inner: 'row_indices', lines: 'columns', width: 'nrows' },
};

/** Unless `wantsOrder`, the indices of one row or column may come in any order, as SciPy leaves them. */
export function checkedCompressed(
  layout: Layout,
  [starts, places, values]: readonly Tensor[],
  given: Shape | null,
  wantsOrder = false,
): Entries {
  const isByRows = layout === sparse_csr;
  const { outer, inner, lines, width } = WORDS[isByRows ? 'sparse_csr' : 'sparse_csc'];
  checkImplemented(starts.ndim === 1 && places.ndim === 1, `batches of ${layout} are not implemented in tfjs-aten`);
  const [indexType, placeType] = [starts.dtype, places.dtype];
  check(
    indexType === placeType,
    `${outer} and ${inner} must have the same dtype, bot got ${indexType.scalarName} and ${placeType.scalarName}, respectively`,
  );
  check(
    indexType === int32 || indexType === int64,
    `${outer} and ${inner} dtype must be Int or Long, but got ${indexType.scalarName}`,
  );
  const count = values.size(0);
  const found = [starts.numel() - 1, places.numel() > 0 ? places.max().item() + 1 : 0];
  const sizes = given ?? [...(isByRows ? found : found.toReversed()), ...values.sizes.slice(1)];
  checkSizes(sizes);
  check(
    sizes.length >= 2 && sameShape(sizes.slice(2), values.sizes.slice(1)),
    `the size ${formatShape(sizes)} does not fit values of size ${formatShape(values.sizes)}`,
  );
  const [length, breadth] = isByRows ? sizes : [sizes[1], sizes[0]];
  check(
    starts.numel() === length + 1,
    `${outer}.shape[-1] must be equal to the number of ${lines} + 1 (=${length + 1}), but got ${starts.numel()}`,
  );
  check(
    places.numel() === count,
    `${inner}.shape[-1] must be equal to nnz (=${count}) as defined by values.shape[0], but got ${places.numel()}`,
  );
  const expect = (holds: Tensor, what: string): void => check(holds.all().item(), `\`${what}\` is not satisfied.`);
  const counts = starts.long().diff();
  expect(starts.index(0).eq(0), `${outer}[..., 0] == 0`);
  expect(starts.index(-1).eq(count), `${outer}[..., -1] == nnz`);
  expect(counts.ge(0), `0 <= ${outer}[..., 1:] - ${outer}[..., :-1] <= ${width}`);
  expect(places.ge(0).logical_and(places.lt(breadth)), `0 <= ${inner} < ${width}`);
  const pair = torch.stack([torch.repeat_interleave(counts), places.long()]);
  const isOrdered = isAscending(keysOf({ indices: pair, sizes: [length, breadth] }));
  check(
    isOrdered || !wantsOrder,
    `\`${inner}[..., ${outer}[..., i - 1]:${outer}[..., i]] for all i = 1, ..., ${isByRows ? 'nrows' : 'ncols'} ` +
      'are sorted and distinct along the last dimension values` is not satisfied.',
  );
  return { ...coordinates(isByRows ? pair : pair.flip(0), values, sizes, isByRows && isOrdered), layout, indexType };
}
