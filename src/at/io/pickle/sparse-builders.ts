// A sparse tensor is built empty, and gets its entries once the file's storages have been read.
import { Layout, PythonError, Tensor, sparse_coo, sparse_csc, sparse_csr } from '../../core/index.js';
import { runSparse } from '../../ops/sparse.js';
import type { SavedSparse } from '../../sparse/file.js';
import { Refusal, checkIntact, damaged, isCount } from '../refusal.js';
import type { Contents, UnfinishedSparse } from '../tensors.js';
import { type Builders, expect, listOf } from './builder.js';

export const SPARSE_BUILDERS: Builders = {
  'torch._utils._rebuild_sparse_tensor'([layout, data], { unfinished }) {
    expect(layout instanceof Layout);
    if (![sparse_coo, sparse_csr, sparse_csc].includes(layout))
      throw new Refusal(`it holds a ${layout} tensor. Save it after .to_sparse_coo().`);
    const items = listOf(data);
    const count = layout === sparse_coo ? 2 : 3;
    const [parts, sizes] = [items.slice(0, count), listOf(items[count])];
    expect(
      parts.every((part): part is Tensor => part instanceof Tensor && !part.storage.sparse) && sizes.every(isCount),
    );
    const isStored = ({ dtype, storage }: Tensor, i: number): boolean =>
      parts[i].numel() * dtype.itemsize <= storage.nbytes;
    checkIntact(parts.every(isStored), 'a sparse tensor in it repeats its data');
    const saved: SavedSparse = { layout, parts, sizes, isCoalesced: items[3] === true };
    const [tensor, finish] = runSparse<[Tensor, () => void]>('unfinished', saved);
    unfinished?.push({ storage: tensor.storage, parts, finish });
    return tensor;
  },
};

/** Adds a step for each sparse tensor, which reads its parts if they are still unread. */
export function withSparse(unread: Contents['unread'], unfinished: readonly UnfinishedSparse[]): Contents['unread'] {
  for (const { storage, parts, finish } of unfinished) {
    unread.set(storage, async () => {
      for (const part of parts) {
        await unread.get(part.storage)?.();
        unread.delete(part.storage);
      }
      try {
        finish();
      } catch (error) {
        throw error instanceof PythonError ? damaged(`a sparse tensor in it is invalid: ${error.message}`) : error;
      }
    });
  }
  return unread;
}
