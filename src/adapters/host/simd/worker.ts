/** The entry of a worker thread, built to `dist/worker.js`. It runs the kernels that it is handed and knows no more. */
import { Slot, type Welcome, nodeThreads, takeTasks } from './board.js';

type Run = (...args: number[]) => void;

function serve({ board, memory, workspace }: Welcome): void {
  const { state, args, modules } = board;
  const kernels = new Map<number, Run>();
  const runTask = (task: number): void => {
    const start = state[Slot.moduleStart];
    let run = kernels.get(start);
    if (run === undefined) {
      const module = new WebAssembly.Module(modules.slice(start, state[Slot.moduleEnd]));
      run = new WebAssembly.Instance(module, { env: { memory } }).exports.run as Run;
      kernels.set(start, run);
    }
    run(task, workspace, ...args.subarray(0, state[Slot.argumentCount]));
  };
  while (Atomics.load(state, Slot.unclaimed) >= 0) {
    takeTasks(board, runTask);
    Atomics.wait(state, Slot.unclaimed, 0);
  }
}

const port = (nodeThreads()?.parentPort ?? globalThis) as EventTarget;
port.addEventListener('message', (event) => serve((event as MessageEvent<Welcome>).data), { once: true });
