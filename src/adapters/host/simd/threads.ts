/**
 * Spreads a kernel's tasks over worker threads. The caller takes tasks too, and waits only for those that a worker
 * has begun, so a call is synchronous and never depends on a worker having started.
 */
import { check } from '../../../at/core/errors.js';
import { warn } from '../../../at/core/warnings.js';
import { type Board, Slot, type Welcome, newBoard, nodeThreads, takeTasks } from './board.js';
import { BLOCK, WORKSPACES, createHeap, memory } from './heap.js';
import type { AnyKernel } from './wasm/kernel.js';

const MAX_THREADS = 64;
/** Below this many multiplications, waking a worker costs more than it saves. */
const MIN_SHARED_COST = 2 ** 21;

interface Pool {
  readonly board: Board;
  readonly workers: { terminate(): unknown }[];
  /** Where each kernel's module lies on the board. */
  readonly posted: Map<AnyKernel, [start: number, end: number]>;
  modulesEnd: number;
}

let pool: Pool | null = null;

function startWorker(welcome: Welcome): Pool['workers'][number] {
  const report = (): void =>
    warn('A worker thread could not run, so fewer threads are working. Is worker.js deployed?');
  const node = nodeThreads();
  if (node === undefined) {
    // Bundlers look for exactly this expression.
    const worker = new Worker(new URL('./worker.js', import.meta.url), { type: 'module' });
    worker.addEventListener('error', report);
    worker.postMessage(welcome);
    return worker;
  }
  const worker = new node.Worker(new URL('./worker.js', import.meta.url), { execArgv: [] });
  worker.on('error', report).postMessage(welcome);
  worker.unref();
  return worker;
}

/** Changes the number of threads, the caller's included, and returns how many there are. */
export function resizePool(wanted: number): number {
  const isAllowed = nodeThreads() !== undefined || (globalThis.crossOriginIsolated && typeof Worker === 'function');
  const count = isAllowed ? Math.min(wanted, MAX_THREADS) : 1;
  if (count === 1 + (pool?.workers.length ?? 0)) return count;
  if (pool !== null) {
    Atomics.store(pool.board.state, Slot.unclaimed, -1);
    Atomics.notify(pool.board.state, Slot.unclaimed);
    for (const worker of pool.workers) worker.terminate();
    pool = null;
  }
  createHeap(count > 1);
  if (count === 1) return 1;
  const board = newBoard();
  const workers = Array.from({ length: count - 1 }, (_, i) =>
    startWorker({ board, memory, workspace: WORKSPACES + ((i + 1) * BLOCK) / MAX_THREADS }),
  );
  pool = { board, workers, posted: new Map(), modulesEnd: 0 };
  return count;
}

function post(to: Pool, kernel: AnyKernel, count: number, args: readonly number[]): void {
  const { state, modules } = to.board;
  let place = to.posted.get(kernel);
  if (place === undefined) {
    const bytes = kernel.toModule();
    modules.set(bytes, to.modulesEnd);
    to.posted.set(kernel, (place = [to.modulesEnd, (to.modulesEnd += bytes.length)]));
  }
  [state[Slot.moduleStart], state[Slot.moduleEnd]] = place;
  to.board.args.set(args);
  state[Slot.argumentCount] = args.length;
  state[Slot.failed] = 0;
  state[Slot.unfinished] = count;
  Atomics.store(state, Slot.unclaimed, count);
  Atomics.notify(state, Slot.unclaimed, count - 1);
}

function awaitWorkers({ state }: Board): void {
  // The last task is about to end, so spinning is cheapest at first. A page's main thread may do nothing else.
  const maxSpins = typeof document === 'undefined' ? 20_000 : Infinity;
  for (let left: number, spins = 0; (left = Atomics.load(state, Slot.unfinished)) > 0; spins++) {
    if (spins > maxSpins) Atomics.wait(state, Slot.unfinished, left);
  }
  check(!Atomics.load(state, Slot.failed), 'A kernel failed on a worker thread');
}

/** Runs `kernel(task, workspace, ...args)` for each task. `cost` is one task's number of multiplications. */
export function runTasks(kernel: AnyKernel, count: number, cost: number, args: readonly number[]): void {
  const { run } = kernel;
  if (pool === null || count < 2 || count * cost < MIN_SHARED_COST) {
    for (let task = 0; task < count; task++) run(task, WORKSPACES, ...args);
    return;
  }
  post(pool, kernel, count, args);
  takeTasks(pool.board, (task) => run(task, WORKSPACES, ...args));
  awaitWorkers(pool.board);
}
