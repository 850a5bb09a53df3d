/** Under Node, keeps dead results from costing page faults, and collections of the whole heap. */

/** Bytes of results between two collections. With fewer, results that are still in use would reach the old generation. */
const PERIOD = 2 ** 24;

type Collect = (options: { type: 'minor' }) => void;

/** V8's `gc`, which shows in the contexts that are made while its flag is on. Null in other runtimes. */
function findCollector(): Collect | null {
  try {
    const { setFlagsFromString } = process.getBuiltinModule('node:v8');
    const find = (): Collect | null => process.getBuiltinModule('node:vm').runInNewContext('this.gc ?? null');
    const exposed = find();
    if (exposed) return exposed;
    setFlagsFromString('--expose-gc');
    const found = find();
    setFlagsFromString('--no-expose-gc');
    return found;
  } catch {
    return null;
  }
}

/**
 * glibc hands collected results back to the system, and the next ones then fault on every page. Once it has seen a block
 * of just under 32 MB freed, it keeps twice that much. Sending the block nowhere frees it at once, and untouched.
 */
function warmAllocator(): void {
  const { port1 } = new (process.getBuiltinModule('node:worker_threads').MessageChannel)();
  port1.close();
  port1.postMessage(null, [new ArrayBuffer(2 ** 25 - 2 ** 16)]);
}

let collect: Collect | null | undefined;
let sinceCollection = 0;

/** Left alone, Node 24 lets dead results pile up until it collects the whole heap, though the young generation would do. */
function collectYoung(): void {
  if (collect === undefined && (collect = findCollector())) warmAllocator();
  collect?.({ type: 'minor' });
  sinceCollection = 0;
}

/** Call this before a result gets new memory. */
export function makeRoom(nbytes: number): void {
  if (sinceCollection >= Math.max(PERIOD, 4 * nbytes)) collectYoung();
  sinceCollection += nbytes;
}
