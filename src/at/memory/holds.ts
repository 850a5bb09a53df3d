// A parameter, a gradient or an optimizer's state is held: it outlives the scope that made it, until a scope replaces it.
import type { Span, Storage, Tensor } from '../core/index.js';
import { openBlock, outlasts } from './lifetime.js';

interface Hold {
  holders: number;
  /** The longest lifetime in which the user has a tensor of their own on the storage. */
  claim: Span;
}

/** The storages that outlive their scope only because they are held. */
const holds = new WeakMap<Storage, Hold>();

export const isHeld = (storage: Storage): boolean => holds.has(storage);

/** Gives a storage to the user for `lifetime`, whatever holds it. */
export function handOver(storage: Storage, lifetime: Span | null): void {
  holds.delete(storage);
  storage.moveTo(lifetime);
}

/**
 * Makes `tensor` live as long as `holder`, or for good where there is none, although it may be made in a scope.
 * Call this on whatever outlasts the call that makes it: parameters, gradients, optimizer state, cached tensors.
 */
export function hold<Held extends Tensor>(tensor: Held, holder?: Tensor): Held {
  const { storage } = tensor;
  const lifetime = holder?.storage.lifetime ?? null;
  const known = holds.get(storage);
  if (known) known.holders++;
  if (outlasts(lifetime, storage.lifetime)) {
    if (!known) holds.set(storage, { holders: 1, claim: storage.lifetime as Span });
    storage.moveTo(lifetime);
  }
  return tensor;
}

/** Notes a new view of a storage, which must stay valid for `lifetime` even if its holder lets go sooner. */
export function claim(storage: Storage, lifetime: Span | null = openBlock): void {
  const known = holds.get(storage);
  if (known === undefined) return;
  if (lifetime === null) holds.delete(storage);
  else if (known.claim.isOver || outlasts(lifetime, known.claim)) known.claim = lifetime;
}

/** Undoes `hold` for a tensor that is being replaced. It ends with the open scope. Outside every scope it lives on. */
export function letGo(tensor: Tensor): void {
  const { storage } = tensor;
  claim(storage);
  const known = holds.get(storage);
  if (known && --known.holders === 0) handOver(storage, known.claim);
}

/** Gradients that were dropped outside every scope, by the tensor that had them. */
const dropped = new WeakMap<Tensor, Tensor>();

/** Holds a tensor's new gradient, and lets go of the old one in the scope that replaces it. */
export function replaceGradient(tensor: Tensor, before: Tensor | null, after: Tensor | null): void {
  if (after !== null) hold(after, tensor);
  const old = before ?? dropped.get(tensor);
  if (old === undefined || !isHeld(old.storage)) return;
  // A loop may call `zero_grad` between its scopes, and must not grow.
  if (openBlock === null && after === null) return void dropped.set(tensor, old);
  dropped.delete(tensor);
  letGo(old);
}

/** Makes `tensor` show what `source` shows, keeping its identity and its history. */
export function repoint(tensor: Tensor, source: Tensor): void {
  const { storage, dtype, sizes, strides, offset, flags } = source;
  if (storage !== tensor.storage) {
    hold(source, tensor);
    letGo(tensor);
  }
  Object.assign(tensor, { storage, dtype, sizes, strides, offset, flags });
}
