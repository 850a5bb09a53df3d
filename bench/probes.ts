/** Costs that the workloads do not show. Each probe is a script for a fresh Node process, which prints one number. */
import { execFileSync } from 'node:child_process';

const LIBRARY = `const { at } = await import('./dist/index.js');`;

/** Starts a clock. `elapsed()` is the lesser of wall and CPU time, as for the workloads. */
const CLOCK = `
  const [start, usage] = [performance.now(), process.cpuUsage()];
  const cpuMs = ({ user, system }) => (user + system) / 1000;
  const elapsed = () => Math.min(performance.now() - start, cpuMs(process.cpuUsage(usage)));`;

function probe(script: string): number {
  const cwd = new URL('..', import.meta.url);
  return Number(execFileSync(process.execPath, ['--input-type=module', '-e', script], { cwd, encoding: 'utf8' }));
}

/** Milliseconds on top of tfjs, the best of ten like every other time. */
export function importTime(): number {
  const script = `
    await import('@tensorflow/tfjs-core');
    await import('@tensorflow/tfjs-backend-cpu');
    ${CLOCK}
    ${LIBRARY}
    console.log(elapsed());`;
  return Math.min(...Array.from({ length: 10 }, () => probe(script)));
}

/** The process's peak, in MB. */
export function peakOfUndisposedAdditions(): number {
  return probe(`
    ${LIBRARY}
    let x = at.ones([2 ** 20]);
    for (let i = 0; i < 1500; i++) x = x.add(x);
    console.log(process.resourceUsage().maxRSS / 1024);`);
}

/** Ways to make 24 results. Those that are held outlive the young generation, as a model's activations do. */
export const HABITS: Record<string, string> = {
  'each result dropped at once': 'for (let i = 0; i < 24; i++) x.add(x);',
  '24 results held at a time': 'Array.from({ length: 24 }, () => x.add(x));',
  'the same, inside `at.scope`': 'at.scope(() => void Array.from({ length: 24 }, () => x.add(x)));',
};

/** Milliseconds for each addition of 4 MB, while the application holds about `heapMb` of small objects. */
export function additionBesideHeap(heapMb: number, habit: string): number {
  return probe(`
    ${LIBRARY}
    globalThis.live = Array.from({ length: ${heapMb} * 2 ** 14 }, (_, i) => ({ a: i, b: i, c: i, d: i }));
    const x = at.ones([2 ** 20]);
    const repeat = (count) => {
      for (let round = 0; round < count; round++) ${habit}
    };
    repeat(3);
    ${CLOCK}
    repeat(10);
    console.log(elapsed() / 240);`);
}
