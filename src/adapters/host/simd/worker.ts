/** The entry of a worker thread, built to `dist/worker.js`. It runs the kernels that it is handed and knows no more. */
import { type Delivery, Slot, nodeThreads, takeTasks } from './board.js';

type Run = (...args: number[]) => void;

/** A model's next product comes sooner than a sleeping thread wakes, so a worker looks this often before it sleeps. */
const SPINS = 50_000;

/** Each heap's memory and its kernels, in the order of delivery. Kernels go by where their modules start. */
const heaps: { memory: WebAssembly.Memory; kernels: Map<number, Run> }[] = [];

/** Works until it is dismissed, or until another heap is on its way, which only an idle thread can receive. */
function serve({ board, memory: delivered, workspace }: Delivery): void {
  const { state, args, modules } = board;
  const runTask = (task: number): void => {
    const { memory, kernels } = heaps[state[Slot.heap]];
    const start = state[Slot.moduleStart];
    let run = kernels.get(start);
    if (run === undefined) {
      const module = new WebAssembly.Module(modules.slice(start, state[Slot.moduleEnd]));
      run = new WebAssembly.Instance(module, { env: { memory } }).exports.run as Run;
      kernels.set(start, run);
    }
    run(task, workspace, ...args.subarray(0, state[Slot.argumentCount]));
  };
  heaps.push({ memory: delivered, kernels: new Map() });
  Atomics.add(state, Slot.heapsReceived, 1);
  while (Atomics.load(state, Slot.unclaimed) >= 0 && Atomics.load(state, Slot.heapsSent) === heaps.length) {
    takeTasks(board, runTask);
    for (let spins = 0; spins < SPINS && Atomics.load(state, Slot.unclaimed) === 0; spins++);
    Atomics.wait(state, Slot.unclaimed, 0);
  }
}

const port = (nodeThreads()?.parentPort ?? globalThis) as EventTarget;
port.addEventListener('message', (event) => serve((event as MessageEvent<Delivery>).data));
