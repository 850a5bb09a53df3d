import { type Layout, type Shape, type Tensor, int64, newTensor, sparse_coo } from '../core/index.js';
import { checkedCompressed, checkedCoordinates } from './checks.js';
import { coordinates } from './entries.js';
import { type SparseStorage, newSparse } from './storage.js';

/** A sparse tensor as a checkpoint describes it. */
export interface SavedSparse {
  readonly layout: Layout;
  /** The indices and then the values. */
  readonly parts: readonly Tensor[];
  readonly sizes: Shape;
  readonly isCoalesced: boolean;
}

/** An empty tensor, and what gives it its entries once the parts have been read. */
export function unfinished({ layout, parts, sizes, isCoalesced }: SavedSparse): [tensor: Tensor, finish: () => void] {
  const none = coordinates(newTensor([sizes.length, 0], int64), newTensor([0], parts[parts.length - 1].dtype), sizes);
  const tensor = newSparse({ ...none, layout });
  const finish = (): void => {
    const plain = parts.map((part) => part.detach().resolve_conj().resolve_neg());
    const entries =
      layout === sparse_coo
        ? checkedCoordinates(plain[0].long(), plain[1], sizes, isCoalesced)
        : checkedCompressed(layout, plain, sizes);
    (tensor.storage as SparseStorage).set(entries, true);
  };
  return [tensor, finish];
}
