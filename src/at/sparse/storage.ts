import {
  RuntimeError,
  type Span,
  type SparseContents,
  Storage,
  Tensor,
  aliasOf,
  contiguousStrides,
  copyOf,
  lifetimes,
  sparse_coo,
  sparse_csr,
} from '../core/index.js';
import { openBlock, outlasts } from '../memory/index.js';
import { type Entries, compressed } from './entries.js';

/** A copy that a backward pass does not take for one of its temporaries. */
function ownCopy(tensor: Tensor): Tensor {
  const { onReusable } = lifetimes;
  lifetimes.onReusable = null;
  try {
    return copyOf(tensor, tensor.dtype, contiguousStrides(tensor.sizes));
  } finally {
    lifetimes.onReusable = onReusable;
  }
}

/** Stands where a dense tensor has its memory, so that aliases, parameters and scopes treat both kinds alike. */
export class SparseStorage extends Storage {
  declare sparse: SparseContents & Entries;
  /** The storages of the parts that end with this one. The others are the user's. */
  private own: Storage[] = [];

  /** Takes a copy of the entries, or with `sharesValues` of their indices alone. */
  set(entries: Entries, sharesValues = false): void {
    const { sizes, layout, isCoalesced, indexType } = entries;
    const indices = ownCopy(entries.indices);
    const values = sharesValues ? aliasOf(entries.values) : ownCopy(entries.values);
    for (const replaced of this.own) replaced.moveTo(openBlock);
    this.own = sharesValues ? [indices.storage] : [indices.storage, values.storage];
    this.sparse = { indices, values, sizes, layout, isCoalesced, indexType, parts: () => partsOf(this.sparse) };
    this.moveTo(this.lifetime);
  }

  override get isBlank(): boolean {
    return false;
  }

  override read(): never {
    throw new RuntimeError("Cannot access data pointer of Tensor that doesn't have storage", 'call to_dense() first');
  }

  override async fetch(): Promise<void> {
    await Promise.all([this.sparse.indices.storage.fetch(), this.sparse.values.storage.fetch()]);
  }

  override moveTo(lifetime: Span | null): void {
    super.moveTo(lifetime);
    for (const { storage } of [this.sparse.indices, this.sparse.values]) {
      if (this.own.includes(storage) || outlasts(lifetime, storage.lifetime)) storage.moveTo(lifetime);
    }
  }

  override free(): void {
    super.free();
    for (const storage of this.own) storage.free();
  }
}

/** The tensors that PyTorch keeps for the layout, by their names there. */
function partsOf({ indices, values, sizes, layout, indexType }: Entries): Record<string, Tensor> {
  if (layout === sparse_coo) return { indices, values };
  const [rows, columns] = indices.unbind().map((one) => one.to(indexType, { copy: true }));
  return layout === sparse_csr
    ? { crow_indices: compressed(indices.select(0, 0), sizes[0]).to(indexType), col_indices: columns, values }
    : { ccol_indices: compressed(indices.select(0, 1), sizes[1]).to(indexType), row_indices: rows, values };
}

/** A sparse tensor with no history. The entries are in their layout's order. */
export function newSparse(entries: Entries, sharesValues = false): Tensor {
  const { values, sizes } = entries;
  const storage = new SparseStorage(values.dtype, 0);
  storage.set(entries, sharesValues);
  return new Tensor(storage, values.dtype, sizes, contiguousStrides(sizes), 0);
}

export const isSparse = (tensor: Tensor): boolean => tensor.storage instanceof SparseStorage;

/** A sparse tensor's entries as they are stored, with no history. */
export function entriesOf({ storage }: Tensor): Entries {
  storage.checkAlive();
  return (storage as SparseStorage).sparse;
}
