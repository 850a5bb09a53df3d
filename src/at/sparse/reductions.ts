import {
  type DType,
  type Shape,
  type Tensor,
  checkImplemented,
  range,
  sparse_coo,
  wrapDim,
  wrapDims,
} from '../core/index.js';
import { type Entries, coalesced, coordinates, grouped, inLayout, keysOf, sparseDims, summedInto } from './entries.js';
import { type Rules, type Unary, composite, kernel } from './rule.js';
import { entriesOf } from './storage.js';
import { sparseOf, tracked } from './tracking.js';

/** The sums over `dims`, in the values' dtype. They are dense where no sparse dimension remains. */
export function summed(entries: Entries, dims: Shape, keepdim = false): Tensor | Entries {
  const sparse = sparseDims(entries);
  const { dtype } = entries.values;
  const dense = dims.filter((dim) => dim >= sparse).map((dim) => dim - sparse + 1);
  const values = dense.length > 0 ? entries.values.sum(dense, keepdim, { dtype }) : entries.values;
  const kept = range(sparse).filter((dim) => !dims.includes(dim));
  if (!keepdim && kept.length === 0) return values.sum(0, { dtype });
  const indices = keepdim
    ? entries.indices.index_fill(0, entries.indices.new_tensor(dims.filter((dim) => dim < sparse)), 0)
    : entries.indices.index([kept]);
  const sizes = entries.sizes.flatMap((size, dim) => (dims.includes(dim) ? (keepdim ? [1] : []) : size));
  const sums = coalesced(coordinates(indices, values, sizes));
  return inLayout({ ...sums, indexType: entries.indexType }, keepdim ? entries.layout : sparse_coo);
}

interface Sum extends Unary {
  readonly dim?: Shape | null;
  readonly keepdim?: boolean;
  readonly dtype: DType | null;
}

function sum({ self, dim, keepdim, dtype }: Sum): Tensor | Entries {
  const entries = entriesOf(self);
  const values = entries.values
    .to(dtype ?? self.dtype)
    .unsqueeze(0)
    .sum(0, { dtype });
  return summed({ ...entries, values }, dim?.length ? wrapDims(dim, self.ndim) : range(self.ndim), keepdim);
}

/** Undoes broadcasting in the gradient of a sparse tensor's dense factor. */
function sumToSize({ self, size }: Unary & { readonly size: Shape }): Tensor {
  const added = self.ndim - size.length;
  const dims = range(self.ndim).filter((dim) => dim < added || size[dim - added] !== self.sizes[dim]);
  return sparseOf(summed(tracked(self), dims, true) as Entries)
    .to_dense()
    .view(size);
}

/** Softmax or its logarithm, in which an element that is not stored counts as minus infinity. */
export function normalized(self: Tensor, given: number, isLog: boolean): Entries {
  const [entries, dim] = [tracked(self), wrapDim(given, self.ndim, false)];
  const { values } = entries;
  checkImplemented(
    self.dtype.is_floating_point,
    `"${isLog ? 'log_softmax' : 'softmax'}" not implemented for '${self.dtype.scalarName}'`,
  );
  const sparse = sparseDims(entries);
  if (dim >= sparse) return { ...entries, values: values[isLog ? 'log_softmax' : 'softmax'](dim - sparse + 1) };
  const [count, pools] = grouped(keysOf(entries, range(sparse).toSpliced(dim, 1)));
  const places = pools.view(values.sizes.map((size, position) => (position === 0 ? size : 1))).expand(values.sizes);
  const largest = values
    .new_zeros(values.sizes.with(0, count))
    .scatter_reduce_(0, places, values.detach(), 'amax', { include_self: false });
  const shifted = values.sub(largest.index_select(0, pools));
  const powers = shifted.exp();
  const totals = summedInto(count, pools, powers).index_select(0, pools);
  return { ...entries, values: isLog ? shifted.sub(totals.log()) : powers.div(totals) };
}

export const REDUCTION_RULES: Rules = { sum: kernel(sum), sum_to_size: composite(sumToSize) };
