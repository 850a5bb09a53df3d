// Where a dense tensor gives a view, a sparse one gives a copy.
import {
  type Shape,
  type Tensor,
  check,
  checkIndex,
  formatShape,
  sameShape,
  wrapDim,
  wrapDims,
} from '../core/index.js';
import * as torch from '../generated/namespaces/torch.js';
import {
  type Entries,
  coordinates,
  matches,
  permuted,
  picked,
  positionsOf,
  sparseDims,
  transposed,
} from './entries.js';
import { type Rules, type Unary, each, kernel, unsupported } from './rule.js';
import { entriesOf, isSparse } from './storage.js';

interface Along extends Unary {
  readonly dim: number;
}

interface Joining {
  readonly tensors: readonly Tensor[];
  readonly dim: number;
}

function t({ self }: Unary): Entries {
  const entries = entriesOf(self);
  const [sparse, dense] = [sparseDims(entries), entries.values.ndim - 1];
  check(
    sparse <= 2 && dense === 0,
    `t() expects a tensor with <= 2 sparse and 0 dense dimensions, but got ${sparse} sparse and ${dense} dense dimensions`,
  );
  return sparse === 2 ? transposed(entries) : entries;
}

function permute({ self, dims }: Unary & { readonly dims: Shape }): Entries {
  // The dense op, on a tensor that takes no memory, has the checks.
  torch
    .empty([])
    .expand(self.sizes.map(() => 1))
    .permute(dims);
  return permuted(entriesOf(self), wrapDims(dims, self.ndim));
}

/** The indices with some rows replaced, as `toSpliced` does it. */
function spliced({ indices }: Entries, start: number, count: number, ...rows: Tensor[]): Tensor {
  const added = rows.map((row) => row.unsqueeze(0));
  return torch.cat([indices.index`:${start}`, ...added, indices.index`${start + count}:`]);
}

function unsqueezed(entries: Entries, dim: number): Entries {
  const { indices, values } = entries;
  const [sparse, sizes] = [sparseDims(entries), entries.sizes.toSpliced(dim, 0, 1)];
  if (dim > sparse) return coordinates(indices, values.unsqueeze(dim - sparse + 1), sizes);
  return coordinates(spliced(entries, dim, 0, indices.new_zeros(indices.sizes[1])), values, sizes);
}

function select({ self, dim: given, index }: Along & { readonly index: number }): Tensor | Entries {
  const [entries, dim] = [entriesOf(self), wrapDim(given, self.ndim, false)];
  const [sparse, size, sizes] = [sparseDims(entries), self.sizes[dim], self.sizes.toSpliced(dim, 1)];
  checkIndex(
    index >= -size && index < size,
    `select(): index ${index} out of range for tensor of size ${formatShape(self.sizes)} at dimension ${dim}`,
  );
  if (dim >= sparse) return coordinates(entries.indices, entries.values.select(dim - sparse + 1, index), sizes);
  const found = picked(entries, positionsOf(entries.indices.select(0, dim).eq((index + size) % size)));
  if (sparse === 1) return found.values.sum(0, { dtype: self.dtype });
  return coordinates(spliced(found, dim, 1), found.values, sizes, entries.isCoalesced);
}

function indexSelect({ self, dim: given, index }: Along & { readonly index: Tensor }): Entries {
  if (isSparse(index)) throw unsupported('index_select', index);
  const [entries, dim] = [entriesOf(self), wrapDim(given, self.ndim, false)];
  checkIndex(
    index.ndim === 1 && index.dtype.name === 'int64',
    'index_select() argument index must be 1-D strided (non-sparse) long-tensor.',
  );
  const [sparse, size, sizes] = [sparseDims(entries), self.sizes[dim], self.sizes.with(dim, index.numel())];
  const [outside] = index.masked_select(index.lt(-size).logical_or(index.ge(size))).tolist();
  checkIndex(
    outside === undefined,
    `index_select(): index contains ${outside} that is out of range for tensor of size ${formatShape(self.sizes)} at dimension ${dim}`,
  );
  const wanted = index.where(index.ge(0), index.add(size));
  if (dim >= sparse) return coordinates(entries.indices, entries.values.index_select(dim - sparse + 1, wanted), sizes);
  const [rows, order] = entries.indices.select(0, dim).sort({ stable: true });
  const [ofWanted, ofRows] = matches(wanted, rows);
  const found = picked(entries, order.index_select(0, ofRows));
  return coordinates(spliced(found, dim, 1, ofWanted), found.values, sizes);
}

function entriesToJoin(tensors: readonly Tensor[]): Entries[] {
  const dense = tensors.findIndex((one) => !isSparse(one));
  check(dense < 0, `Concatenating sparse tensors, but a dense tensor was found at position ${dense}.`);
  return tensors.map(entriesOf);
}

function joined(parts: readonly Entries[], dim: number): Entries {
  const [first] = parts;
  const sparse = sparseDims(first);
  const total = parts.reduce((sum, { sizes }) => sum + sizes[dim], 0);
  let end = 0;
  const moved = parts.map((part, position) => {
    const { indices, values, sizes } = part;
    check(
      sameShape(sizes.toSpliced(dim, 1), first.sizes.toSpliced(dim, 1)) && sizes.length === first.sizes.length,
      `All tensors must have the same shape: ${formatShape(first.sizes)} (except in the concatenating dimension), ` +
        `but found shape: ${formatShape(sizes)} at position ${position}.`,
    );
    check(sparseDims(part) === sparse, 'All tensors must have the same sparse_dim and dense_dim');
    const start = end;
    end += sizes[dim];
    if (dim < sparse) return { indices: spliced(part, dim, 1, indices.select(0, dim).add(start)), values };
    const wide = values.new_zeros(values.sizes.with(dim - sparse + 1, total));
    return { indices, values: wide.slice_scatter(values, dim - sparse + 1, start, end) };
  });
  const indices = torch.cat(
    moved.map((part) => part.indices),
    1,
  );
  return coordinates(indices, torch.cat(moved.map((part) => part.values)), first.sizes.with(dim, total));
}

export const SHAPE_RULES: Rules = {
  t: kernel(t),
  permute: kernel(permute),
  transpose: kernel<Unary & Record<'dim0' | 'dim1', number>>(({ self, dim0, dim1 }) =>
    transposed(entriesOf(self), wrapDim(dim0, self.ndim), wrapDim(dim1, self.ndim)),
  ),
  unsqueeze: kernel<Along>(({ self, dim }) => unsqueezed(entriesOf(self), wrapDim(dim, self.ndim + 1))),
  select: kernel(select),
  index_select: kernel(indexSelect),
  ...each('cat concat concatenate', () =>
    kernel<Joining>(({ tensors, dim }) => joined(entriesToJoin(tensors), wrapDim(dim, tensors[0].ndim, false))),
  ),
  stack: kernel<Joining>(({ tensors, dim: given }) => {
    const dim = wrapDim(given, tensors[0].ndim + 1);
    return joined(
      entriesToJoin(tensors).map((entries) => unsqueezed(entries, dim)),
      dim,
    );
  }),
};
