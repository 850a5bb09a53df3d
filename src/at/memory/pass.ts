import { type Storage, type Tensor, lifetimes } from '../core/index.js';

type Gradients = readonly (Tensor | null)[];

let current: PassMemory | null = null;

/** Runs formulas of ours within a backward pass. Only the gradients that they return outlast them. */
export function asScratch<Result>(formulas: () => Result): Result {
  const before = lifetimes.onReusable;
  lifetimes.onReusable = current?.own ?? null;
  try {
    return formulas();
  } finally {
    lifetimes.onReusable = before;
  }
}

/** Frees the large arrays that a backward pass made, for its later steps to reuse, once no waiting gradient shows them. */
export class PassMemory {
  /** How many waiting gradients show each storage that the user has never seen. */
  private readonly uses = new Map<Storage, number>();
  private suspects: Storage[] = [];

  /** With `createGraph` nothing is freed, since the new graph saves the formulas' steps. */
  static during<Result>(createGraph: boolean, pass: (memory: PassMemory) => Result): Result {
    const outer = current;
    try {
      const memory = new PassMemory();
      current = createGraph ? null : memory;
      return pass(memory);
    } finally {
      current = outer;
    }
  }

  readonly own = (storage: Storage): void => {
    this.uses.set(storage, 0);
    this.suspects.push(storage);
  };

  /** Counts gradients as they begin to wait (1) or cease to (-1). */
  count(grads: Gradients, change: 1 | -1): void {
    for (const grad of grads) {
      const uses = grad === null ? undefined : this.uses.get(grad.storage);
      if (grad === null || uses === undefined) continue;
      this.uses.set(grad.storage, uses + change);
      if (uses + change === 0) this.suspects.push(grad.storage);
    }
  }

  /** Call this before the user's code gets gradients, which it may keep. */
  expose(grads: Gradients): void {
    for (const grad of grads) if (grad !== null) this.uses.delete(grad.storage);
  }

  freeUnused(): void {
    for (const storage of this.suspects) if (this.uses.get(storage) === 0 && this.uses.delete(storage)) storage.free();
    this.suspects = [];
  }
}
