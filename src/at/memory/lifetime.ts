import { type Span, type Storage, lifetimes } from '../core/index.js';

/** A span of time, such as an `at.scope` block, at whose end its storages are freed. A storage with none lives on. */
export class Lifetime implements Span {
  isOver = false;
  /** Storages with a device buffer, and a few whose arrays can be reused. The collector may take the others early. */
  private members: Set<Storage> | null = null;
  private roomInBytes = 2 ** 27;

  /** By default it lies inside the present one. */
  constructor(readonly depth: number = (lifetimes.current?.depth ?? 0) + 1) {}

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

export const outlasts = (a: Span | null, b: Span | null): boolean => (a?.depth ?? -1) < (b?.depth ?? -1);

/** The lifetime of the innermost `at.scope` block. New storages get it too, except inside an op. */
export let openBlock: Span | null = null;

/** Runs `body` with `lifetime` as the one that new storages get. */
export function withLifetime<Result>(lifetime: Span | null, body: () => Result): Result {
  const before = lifetimes.current;
  lifetimes.current = lifetime;
  try {
    return body();
  } finally {
    lifetimes.current = before;
  }
}

/** Runs a user's code, whose tensors get `lifetime`. */
export function inBlock<Result>(lifetime: Span, body: () => Result): Result {
  const before = openBlock;
  openBlock = lifetime;
  try {
    return withLifetime(lifetime, body);
  } finally {
    openBlock = before;
  }
}
