/** Costs that the workloads do not show. Each probe is a script for a fresh Node process, which prints one number. */
import { execFileSync } from 'node:child_process';

const LIBRARY = `const { at } = await import('./dist/index.js');`;

function probe(script: string): number {
  const cwd = new URL('..', import.meta.url);
  return Number(execFileSync(process.execPath, ['--input-type=module', '-e', script], { cwd, encoding: 'utf8' }));
}

/** Milliseconds, on top of tfjs. */
export function importTime(): number {
  const script = `
    await import('@tensorflow/tfjs-core');
    await import('@tensorflow/tfjs-backend-cpu');
    const start = performance.now();
    ${LIBRARY}
    console.log(performance.now() - start);`;
  return Math.min(...[1, 2, 3].map(() => probe(script)));
}

/** The process's peak, in MB. */
export function peakOfUndisposedAdditions(): number {
  return probe(`
    ${LIBRARY}
    let x = at.ones([2 ** 20]);
    for (let i = 0; i < 1500; i++) x = x.add(x);
    console.log(process.resourceUsage().maxRSS / 1024);`);
}

/** Milliseconds for each addition of 4 MB, while the application holds about `heapMb` of small objects. */
export function additionBesideHeap(heapMb: number, isScoped: boolean): number {
  return probe(`
    ${LIBRARY}
    globalThis.live = Array.from({ length: ${heapMb} * 2 ** 14 }, (_, i) => ({ a: i, b: i, c: i, d: i }));
    const x = at.ones([2 ** 20]);
    const add = () => void x.add(x);
    const repeat = (count) => {
      for (let i = 0; i < count; i++) ${isScoped ? 'at.scope(add)' : 'add()'};
    };
    repeat(100);
    const start = performance.now();
    repeat(300);
    console.log((performance.now() - start) / 300);`);
}
