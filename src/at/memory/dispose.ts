// Freeing one tensor, or the temporaries of one op.
import { Storage, Tensor, lifetimes } from '../core/index.js';
import { tensorsIn } from './contents.js';
import { leaveGraph } from './graphs.js';
import { Lifetime, openBlock, withLifetime } from './lifetime.js';

/** Views of temporaries, which are all that the user has of that memory. */
const soleViews = new WeakSet<Tensor>();

/** Whether a call is the user's, and its temporaries would lie where the garbage collector cannot see them. */
export const wouldLeaveTemporaries = (): boolean => lifetimes.current === openBlock && lifetimes.hasOwnHeap();

/** Runs an op that autograd does not record, and frees its temporaries. */
export function withoutTemporaries(op: () => unknown): unknown {
  const outer = lifetimes.current;
  const own = new Lifetime();
  try {
    const result = withLifetime(own, op);
    if (result instanceof Tensor && result.history?.base && result.storage.lifetime === own) soleViews.add(result);
    for (const item of [result].flat(2)) {
      if (item instanceof Tensor && item.storage.lifetime === own) item.storage.moveTo(outer);
    }
    return result;
  } finally {
    own.end();
  }
}

export function dispose(tensor: Tensor): void {
  const { history, storage } = tensor;
  if (history?.base && !soleViews.has(tensor)) tensor.storage = new Storage(storage.dtype, storage.length);
  leaveGraph(tensor.storage);
  tensor.storage.free();
  if (history?.grad) dispose(history.grad);
}

/** Frees what a backend's heap has of the tensors in `value`, where the host has them too. They stay valid. */
export function unmirror(value: unknown): void {
  if (lifetimes.hasOwnHeap()) for (const { storage } of tensorsIn(value)) storage.unmirror();
}
