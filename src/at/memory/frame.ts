import { type Storage, Tensor } from '../core/index.js';
import { steps } from './graphs.js';
import type { Lifetime } from './lifetime.js';

/** The values of one run of an exported graph, each in a numbered slot. */
export class Frame {
  readonly values: unknown[];
  /** For each slot, the storage that this run made for it or for what it is a view of. */
  private readonly storages: (Storage | undefined)[] = [];
  private readonly users = new Map<Storage, number>();

  /**
   * Storages of `lifetime` are freed as their last slot is released, until autograd records a node after
   * `firstNode`, which may have saved them. Without a lifetime they are left to the garbage collector.
   */
  constructor(
    size: number,
    readonly lifetime: Lifetime | null,
    readonly firstNode: number,
  ) {
    this.values = Array(size).fill(undefined);
  }

  /** A negative slot stands for a value that nothing reads. */
  store(slot: number, value: unknown): void {
    if (slot < 0) return;
    this.values[slot] = value;
    if (this.lifetime === null || !(value instanceof Tensor) || value.storage.lifetime !== this.lifetime) return;
    this.storages[slot] = value.storage;
    this.users.set(value.storage, (this.users.get(value.storage) ?? 0) + 1);
  }

  release(slot: number): void {
    this.values[slot] = undefined;
    const storage = this.storages[slot];
    if (storage === undefined) return;
    this.storages[slot] = undefined;
    const users = (this.users.get(storage) as number) - 1;
    if (users > 0) return void this.users.set(storage, users);
    this.users.delete(storage);
    if (storage.lifetime === this.lifetime && steps.made === this.firstNode) storage.free();
  }
}
