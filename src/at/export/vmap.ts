/** `torch.vmap` leaves marks in a graph, which open and close a level of our `vmap` around the nodes between them. */
import { Tensor } from '../core/index.js';
import { levels } from '../func/batching/levels.js';
import { addBatchDim, randomnessOf, removeBatchDim } from '../func/vmap.js';
import { checkIntact } from '../io/refusal.js';

export const VMAP_PREFIX = 'torch._functorch.predispatch.';

function insideLevel(value: unknown): Tensor {
  checkIntact(value instanceof Tensor && levels.length > 0, 'its vmap marks are out of order');
  return value;
}

/** The marks, by their names after `VMAP_PREFIX`. Those that name a level always name the innermost. */
export const VMAP_MARKS: ReadonlyMap<string, (...operands: unknown[]) => unknown> = new Map(
  Object.entries({
    lazy_load_decompositions: () => null,
    _vmap_increment_nesting: (size: unknown, randomness: unknown) =>
      levels.push({ size: Number(size), randomness: randomnessOf(randomness) }),
    _vmap_decrement_nesting: () => void levels.pop(),
    _add_batch_dim: (value: unknown, dim: unknown) => addBatchDim(insideLevel(value), Number(dim)),
    _remove_batch_dim: (value: unknown, _level: unknown, _size: unknown, dim: unknown) =>
      removeBatchDim(insideLevel(value), Number(dim)),
  }),
);
