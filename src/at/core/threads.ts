/** The threads that the host's kernels run on. */
export interface ThreadPool {
  /** Asks for `count` threads, the caller's included, and returns how many there are. */
  resize(count: number): number;
}

/** The package's entry installs it. */
export let threadPool: ThreadPool;

export function installThreadPool(pool: ThreadPool): void {
  threadPool = pool;
}
