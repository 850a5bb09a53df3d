import type { Storage } from './storage.js';
import type { Tensor } from './tensor.js';

/** A span of time, such as an `at.scope` block, at whose end its storages are freed. A storage with none lives on. */
export class Lifetime {
  isOver = false;
  /** Storages with a device buffer, and a few whose arrays can be reused. The collector may take the others early. */
  private members: Set<Storage> | null = null;
  private roomInBytes = 2 ** 27;

  /** A deeper lifetime ends sooner. */
  constructor(readonly depth: number) {}

  enlist(storage: Storage): void {
    (this.members ??= new Set()).add(storage);
  }

  enlistIfRoom(storage: Storage): void {
    this.roomInBytes -= storage.nbytes;
    if (this.roomInBytes >= 0) this.enlist(storage);
  }

  end(): void {
    this.isOver = true;
    for (const storage of this.members ?? []) if (storage.lifetime === this) storage.free();
    this.members = null;
  }
}

interface Lifetimes {
  /** The one that new storages get. */
  current: Lifetime | null;
  /** The innermost `at.scope` block's, which is `current` except inside an op. */
  block: Lifetime | null;
  /** The one that the next outermost block will have. */
  next: Lifetime;
  /** Whether results go to a heap that the garbage collector cannot see. The adapter replaces this. */
  hasOwnHeap(): boolean;
  /** Told of each storage whose array would be reused if it were freed. */
  onReusable: ((storage: Storage) => void) | null;
}

export const lifetimes: Lifetimes = {
  current: null,
  block: null,
  next: new Lifetime(1),
  hasOwnHeap: () => false,
  onReusable: null,
};

/** Storages that were made in a scope and outlive it only because they are held, with the number of holders. */
const held = new WeakMap<Storage, number>();

/** Gives a storage to the user for `lifetime`, whatever holds it. */
export function handOver(storage: Storage, lifetime: Lifetime | null): void {
  held.delete(storage);
  storage.moveTo(lifetime);
}

export const isHeld = (storage: Storage): boolean => held.has(storage);

/**
 * Makes `tensor` live as long as `holder`, or for good where there is none, although it may be made in a scope.
 * Call this on whatever outlasts the call that makes it: parameters, gradients, optimizer state, cached tensors.
 */
export function hold<Held extends Tensor>(tensor: Held, holder?: Tensor): Held {
  const { storage } = tensor;
  const lifetime = holder?.storage.lifetime ?? null;
  const endsSooner = (storage.lifetime?.depth ?? -1) > (lifetime?.depth ?? -1);
  if (endsSooner || held.has(storage)) held.set(storage, (held.get(storage) ?? 0) + 1);
  if (endsSooner) storage.moveTo(lifetime);
  return tensor;
}

/** Undoes `hold` for a tensor that is being replaced: it ends with the scope that is open, or else with the next. */
export function letGo(tensor: Tensor): void {
  const { storage } = tensor;
  const holders = held.get(storage) ?? 0;
  if (holders > 1) held.set(storage, holders - 1);
  else if (held.delete(storage)) storage.moveTo(lifetimes.block ?? lifetimes.next);
}

/** Runs `body` with `lifetime` as the one that new storages get. */
export function withLifetime<Result>(lifetime: Lifetime | null, body: () => Result): Result {
  const before = lifetimes.current;
  lifetimes.current = lifetime;
  try {
    return body();
  } finally {
    lifetimes.current = before;
  }
}
