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

/** The time of a small CNN's gradient for each of 64 samples by `vmap(grad(…))`, over that of a loop. Best of ten each. */
export function perSampleGradients(): number {
  return probe(`
    ${LIBRARY}
    const { nn, func } = at;
    const stage = (from, to) => [new nn.Conv2d(from, to, 3), new nn.ReLU(), new nn.MaxPool2d(2)];
    const model = new nn.Sequential(...stage(1, 16), ...stage(16, 32), new nn.Flatten(), new nn.Linear(800, 10));
    const [images, labels] = [at.randn(64, 1, 1, 28, 28), at.randint(10, [64, 1])];
    const weights = Object.fromEntries(model.named_parameters());
    const loss = (given, image, label) => nn.functional.cross_entropy(func.functional_call(model, given, image), label);
    const mapped = () => func.vmap(func.grad(loss), { in_dims: [null, 0, 0] })(model.state_dict(), images, labels);
    const looped = () =>
      images.unbind().map((image, i) =>
        at.autograd.grad(nn.functional.cross_entropy(model(image), labels.select(0, i)), Object.values(weights)));
    const time = (work) => {
      ${CLOCK}
      work();
      return elapsed();
    };
    const best = (work) => Math.min(...Array.from({ length: 10 }, () => time(work)));
    console.log(best(mapped) / best(looped));`);
}
