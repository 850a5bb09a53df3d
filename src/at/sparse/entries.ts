// The stored elements of a sparse tensor, as dense indices and values. Every layout is a list of coordinates here.
// All of this is written with ops, so a gradient follows `values` wherever they have a history.
import {
  type DType,
  type Layout,
  type Shape,
  type Tensor,
  check,
  int64,
  iota,
  range,
  sparse_coo,
  sparse_csc,
  sparse_csr,
} from '../core/index.js';
import * as torch from '../generated/namespaces/torch.js';

/** What a sparse tensor is, apart from its indices and values. */
export interface Form {
  readonly sizes: Shape;
  readonly layout: Layout;
  /** Whether the indices are known to be distinct and in row-major order. */
  readonly isCoalesced: boolean;
  /** The dtype in which a compressed layout shows its indices. */
  readonly indexType: DType;
}

export interface Entries extends Form {
  /** int64, with a row for each sparse dimension and a column for each entry. Equal columns add up. */
  readonly indices: Tensor;
  /** An entry's value at each position of the first dimension. Further dimensions are the tensor's dense ones. */
  readonly values: Tensor;
}

export const sparseDims = ({ indices }: Entries): number => indices.sizes[0];
export const countOf = ({ indices }: Entries): number => indices.sizes[1];

export function coordinates(indices: Tensor, values: Tensor, sizes: Shape, isCoalesced = false): Entries {
  return {
    indices,
    values,
    sizes,
    layout: sparse_coo,
    isCoalesced: isCoalesced || indices.sizes[1] < 2,
    indexType: int64,
  };
}

/** A number for each entry, which orders them by the given sparse dimensions. */
export function keysOf({ indices, sizes }: Pick<Entries, 'indices' | 'sizes'>, dims = range(indices.sizes[0])): Tensor {
  const places = dims.reduce((product, dim) => product * sizes[dim], 1);
  check(places < 2 ** 63, 'numel: integer multiplication overflow');
  return dims.reduce(
    (keys, dim) => keys.mul(sizes[dim]).add_(indices.select(0, dim)),
    indices.new_zeros(indices.sizes[1]),
  );
}

export function isAscending(keys: Tensor): boolean {
  return keys.numel() < 2 || keys.diff().gt(0).all().item<boolean>();
}

/** The entries at some positions of the list. */
export function picked(entries: Entries, positions: Tensor): Entries {
  const { indices, values } = entries;
  return { ...entries, indices: indices.index_select(1, positions), values: values.index_select(0, positions) };
}

export const positionsOf = (mask: Tensor): Tensor => mask.nonzero().select(1, 0);

/** Adds up the rows of `values` in `count` groups. */
export function summedInto(count: number, groups: Tensor, values: Tensor): Tensor {
  return values.new_zeros(values.sizes.with(0, count)).index_add(0, groups, values);
}

/** The number of distinct keys, and the rank of each key among them. */
export function grouped(keys: Tensor): [count: number, groups: Tensor] {
  const [distinct, groups] = torch.unique(keys, { return_inverse: true }) as unknown as Tensor[];
  return [distinct.numel(), groups];
}

/** A list of `count` entries, into whose positions `groups` these are added. */
export function mergedInto(count: number, groups: Tensor, entries: Entries): Entries {
  const indices = entries.indices.new_zeros([sparseDims(entries), count]).index_copy_(1, groups, entries.indices);
  return { ...entries, indices, values: summedInto(count, groups, entries.values) };
}

export function coalesced(entries: Entries): Entries {
  if (entries.isCoalesced) return entries;
  const keys = keysOf(entries);
  return { ...(isAscending(keys) ? entries : mergedInto(...grouped(keys), entries)), isCoalesced: true };
}

/** Sparse dimensions stay among the sparse ones, and dense among the dense. CSR and CSC change places. */
export function permuted(entries: Entries, order: Shape): Entries {
  if (order.every((dim, position) => dim === position)) return entries;
  const sparse = sparseDims(entries);
  check(
    order.slice(0, sparse).every((dim) => dim < sparse),
    'permute(sparse_coo): transpositions between sparse and dense dimensions are not allowed. ' +
      'Only transpositions within sparse and dense dimensions are supported.',
  );
  const isKept = order.slice(0, sparse).every((dim, position) => dim === position);
  const flipped = { sparse_csr: sparse_csc, sparse_csc: sparse_csr }[entries.layout.name as string];
  return {
    ...entries,
    indices: entries.indices.index([order.slice(0, sparse)]),
    values: entries.values.permute([0, ...order.slice(sparse).map((dim) => dim - sparse + 1)]),
    sizes: order.map((dim) => entries.sizes[dim]),
    layout: isKept ? entries.layout : (flipped ?? entries.layout),
    isCoalesced: (entries.isCoalesced && isKept) || countOf(entries) < 2,
  };
}

export function transposed(entries: Entries, first = 0, second = 1): Entries {
  return permuted(entries, range(entries.sizes.length).with(first, second).with(second, first));
}

/** The entries in the order that a layout wants: CSR by rows, and CSC by columns. */
export function inLayout(entries: Entries, layout: Layout): Entries {
  if (layout === sparse_coo) return { ...entries, layout };
  if (layout === sparse_csr) return { ...coalesced(entries), layout };
  return { ...transposed(coalesced(transposed(entries))), layout };
}

/** For each of `size` rows and for the end, the position at which it starts in an ascending list of rows. */
export const compressed = (rows: Tensor, size: number): Tensor => torch.searchsorted(rows.contiguous(), iota(size + 1));

/** The entries of a dense tensor that are not all zero. */
export function nonzeroEntries(dense: Tensor, sparse: number): Entries {
  const isSet = sparse < dense.ndim ? dense.ne(0).flatten(sparse).any(-1) : dense.ne(0);
  const indices = isSet.nonzero().t();
  return coordinates(indices, denseValuesAt(dense, indices), dense.sizes, true);
}

/** What a dense tensor has at some indices. */
export function denseValuesAt(dense: Tensor, indices: Tensor): Tensor {
  const [sparse, count] = indices.sizes;
  return sparse === 0 ? dense.expand([count, ...dense.sizes]) : dense.index(indices.unbind());
}

/** For each column of `indices`, its position among coalesced entries, and whether it is there at all. */
export function search(entries: Entries, indices: Tensor): [positions: Tensor, isFound: Tensor] {
  const [keys, wanted] = [keysOf(entries), keysOf({ indices, sizes: entries.sizes })];
  const positions = torch.searchsorted(keys, wanted);
  return [
    positions,
    torch
      .cat([keys, keys.new_full([1], -1)])
      .index_select(0, positions)
      .eq(wanted),
  ];
}

/** What the entries add up to at some indices. */
export function sparseValuesAt(given: Entries, indices: Tensor): Tensor {
  const entries = coalesced(given);
  const [positions, isFound] = search(entries, indices);
  const padded = torch.cat([entries.values, entries.values.new_zeros(entries.values.sizes.with(0, 1))]);
  return padded.index_select(0, positions.where(isFound, countOf(entries)));
}

/** Adds the entries to a dense tensor. */
export function addInto(dense: Tensor, { indices, values }: Entries): Tensor {
  if (indices.sizes[0] === 0) return dense.add_(values.sum(0, { dtype: values.dtype }));
  if (indices.sizes[0] === 1) return dense.index_add_(0, indices.select(0, 0), values);
  return dense.index_put_(indices.unbind(), values, true);
}

/** Pairs each wanted row with every entry in it: the position in `wanted`, and in the ascending list `rows`. */
export function matches(wanted: Tensor, rows: Tensor): [ofWanted: Tensor, ofRows: Tensor] {
  const [sorted, sought] = [rows.contiguous(), wanted.contiguous()];
  const starts = torch.searchsorted(sorted, sought);
  const counts = torch.searchsorted(sorted, sought, { right: true }).sub(starts);
  const ofWanted = torch.repeat_interleave(counts);
  const shifts = starts.sub(counts.cumsum(0).sub(counts));
  return [ofWanted, iota(ofWanted.numel()).add(shifts.index_select(0, ofWanted))];
}
