/**
 * Spreads a kernel's tasks over worker threads. The caller takes tasks too, and waits only for those that a worker
 * has begun, so a call is synchronous and never depends on a worker having started.
 */
import { check } from '../../../at/core/errors.js';
import type { ThreadPool } from '../../../at/core/threads.js';
import { warn } from '../../../at/core/warnings.js';
import { type Board, type Delivery, Slot, newBoard, nodeThreads, takeTasks } from './board.js';
import { BLOCK, Heap, WORKSPACES, currentHeap, useHeap } from './heap.js';
import { hasSimd } from './support.js';
import { type AnyKernel, fusesMultiplyAdd } from './wasm/kernel.js';

const MAX_THREADS = 64;
/** Below this many multiplications, waking a worker costs more than it saves. */
const MIN_SHARED_COST = 2 ** 20;

interface Pool {
  readonly board: Board;
  readonly workers: { terminate(): unknown; postMessage(delivery: Delivery): void }[];
  /** Where each kernel's module lies on the board, without fused multiply-add and with it. */
  readonly posted: Map<AnyKernel, [start: number, end: number]>[];
  modulesEnd: number;
  /** The number by which the workers know each heap that they were sent. */
  readonly heaps: WeakMap<Heap, number>;
}

let pool: Pool | null = null;

export const threadCount = (): number => 1 + (pool?.workers.length ?? 0);

function startWorker(): Pool['workers'][number] {
  const report = (): void => warn('A worker thread could not run, so one thread is working. Is worker.js deployed?');
  const node = nodeThreads();
  if (node === undefined) {
    // Bundlers look for exactly this expression.
    const worker = new Worker(new URL('./worker.js', import.meta.url), { type: 'module' });
    worker.addEventListener('error', report);
    return worker;
  }
  const worker = new node.Worker(new URL('./worker.js', import.meta.url), { execArgv: [] });
  worker.on('error', report).unref();
  return worker;
}

function dismissPool(): void {
  if (pool === null) return;
  Atomics.store(pool.board.state, Slot.unclaimed, -1);
  Atomics.notify(pool.board.state, Slot.unclaimed);
  for (const worker of pool.workers) worker.terminate();
  pool = null;
}

/** Replaces the workers, and returns how many threads there are, the caller's included. */
function restartPool(count: number): number {
  dismissPool();
  try {
    if (count > 1) {
      pool = { board: newBoard(), workers: [], posted: [new Map(), new Map()], modulesEnd: 0, heaps: new WeakMap() };
      while (threadCount() < count) pool.workers.push(startWorker());
    }
    useHeap(new Heap(count > 1));
    if (pool !== null) deliverHeap(pool);
  } catch (error) {
    dismissPool();
    useHeap(new Heap(false));
    warn(`Threads need workers and shared memory, so there is still one: ${(error as Error).message}`);
  }
  return threadCount();
}

export const threadPool: ThreadPool = {
  resize(wanted) {
    const count = Math.min(wanted, MAX_THREADS);
    if (count === threadCount()) return count;
    if (hasSimd()) return restartPool(count);
    warn('Threads need WebAssembly with SIMD, so there is still one.');
    return 1;
  },
};

/** A sleeping worker collects no garbage, so only its end lets go of a heap whose weights have all died. */
const abandoned = new FinalizationRegistry<Board>((board) => board === pool?.board && restartPool(threadCount()));

/** Sends the current heap to the workers, and returns its number. */
function deliverHeap({ board, workers, heaps }: Pool): number {
  const number = Atomics.add(board.state, Slot.heapsSent, 1);
  heaps.set(currentHeap, number);
  abandoned.register(currentHeap, board);
  workers.forEach((worker, i) =>
    worker.postMessage({ board, memory: currentHeap.memory, workspace: WORKSPACES + ((i + 1) * BLOCK) / MAX_THREADS }),
  );
  return number;
}

/** Offers the tasks to the workers, unless one of them has yet to receive a heap. */
function post(to: Pool, kernel: AnyKernel, count: number, args: readonly number[]): boolean {
  const { state, modules } = to.board;
  state[Slot.heap] = to.heaps.get(currentHeap) ?? deliverHeap(to);
  const isReady = Atomics.load(state, Slot.heapsReceived) === state[Slot.heapsSent] * to.workers.length;
  if (isReady) {
    const posted = to.posted[Number(fusesMultiplyAdd())];
    let place = posted.get(kernel);
    if (place === undefined) {
      const bytes = kernel.toModule();
      modules.set(bytes, to.modulesEnd);
      posted.set(kernel, (place = [to.modulesEnd, (to.modulesEnd += bytes.length)]));
    }
    [state[Slot.moduleStart], state[Slot.moduleEnd]] = place;
    to.board.args.set(args);
    state[Slot.argumentCount] = args.length;
    state[Slot.failed] = 0;
    state[Slot.unfinished] = count;
    Atomics.store(state, Slot.unclaimed, count);
  }
  Atomics.notify(state, Slot.unclaimed);
  return isReady;
}

function awaitWorkers({ state }: Board): void {
  // The last task is about to end, so spinning is cheapest at first. A page's main thread may do nothing else.
  const maxSpins = typeof document === 'undefined' ? 20_000 : Infinity;
  for (let left: number, spins = 0; (left = Atomics.load(state, Slot.unfinished)) > 0; spins++) {
    if (spins > maxSpins) Atomics.wait(state, Slot.unfinished, left);
  }
  check(!Atomics.load(state, Slot.failed), 'A kernel failed on a worker thread');
}

/** Runs `kernel(task, workspace, ...args)` for each task. `cost` is the number of multiplications in all of them. */
export function runTasks(kernel: AnyKernel, count: number, cost: number, args: readonly number[]): void {
  const { run } = kernel;
  if (
    pool !== null &&
    count > 1 &&
    cost >= MIN_SHARED_COST &&
    currentHeap.isShared &&
    post(pool, kernel, count, args)
  ) {
    takeTasks(pool.board, (task) => run(task, WORKSPACES, ...args));
    awaitWorkers(pool.board);
  } else for (let task = 0; task < count; task++) run(task, WORKSPACES, ...args);
}
