/** The shared memory through which the calling thread hands tasks to the workers. */

/** The places in `Board.state`. */
export const Slot = {
  /** Tasks that nobody has claimed, or -1 to dismiss the workers. */
  unclaimed: 0,
  /** Tasks that are not done. */
  unfinished: 1,
  failed: 2,
  /** Where the kernel's module lies in `Board.modules`. */
  moduleStart: 3,
  moduleEnd: 4,
  argumentCount: 5,
  /** The number of the heap to work in. */
  heap: 6,
  /** The heaps sent to each worker, and those that have arrived, summed over the workers. */
  heapsSent: 7,
  heapsReceived: 8,
} as const;

/** A job stays as it is until its last task is done, so whoever holds a claim may read it. */
export interface Board {
  readonly state: Int32Array;
  readonly args: Float64Array;
  /** Modules come as bytes, since a worker that is blocked on the board receives no messages. */
  readonly modules: Uint8Array;
}

/** The message that brings a worker a heap. */
export interface Delivery {
  readonly board: Board;
  readonly memory: WebAssembly.Memory;
  readonly workspace: number;
}

export function newBoard(): Board {
  return {
    state: new Int32Array(new SharedArrayBuffer(64)),
    args: new Float64Array(new SharedArrayBuffer(256)),
    modules: new Uint8Array(new SharedArrayBuffer(2 ** 20)),
  };
}

/** Runs tasks for as long as there are any to claim. */
export function takeTasks({ state }: Board, run: (task: number) => void): void {
  for (let left: number; (left = Atomics.load(state, Slot.unclaimed)) > 0; ) {
    if (Atomics.compareExchange(state, Slot.unclaimed, left, left - 1) !== left) continue;
    try {
      run(left - 1);
    } catch {
      Atomics.store(state, Slot.failed, 1);
    }
    if (Atomics.sub(state, Slot.unfinished, 1) === 1) Atomics.notify(state, Slot.unfinished);
  }
}

/** Node's `worker_threads`, fetched in a way that no bundler follows. Undefined in a browser and before Node 20.16. */
export function nodeThreads(): typeof import('node:worker_threads') | undefined {
  return globalThis.process?.getBuiltinModule?.('node:worker_threads');
}
