/** Times one JavaScript engine: reads a job from stdin, and prints the timings as the last line. */
import { readFileSync } from 'node:fs';
import { checksum, makeInputs } from './data.js';
import type { Job, Prepare, Subject, Timing } from './engine.js';
import { WORKLOADS } from './workloads.js';

const job: Job = JSON.parse(readFileSync(0, 'utf8'));
const { load }: { load(threads: number): Promise<Prepare> } = await import(`./engines/${job.engine}.js`);
const prepare = await load(job.threads);

function cpuMs(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

/** Milliseconds per call. A synchronous engine's loop never yields, as in ported PyTorch code. */
async function timeBatch({ run, release }: Subject<unknown>): Promise<number> {
  const [cpuStart, start] = [cpuMs(), performance.now()];
  let [calls, wall] = [0, 0];
  for (; wall < job.batchMs; calls++) {
    const pending = run();
    const result = pending instanceof Promise ? await pending : pending;
    release?.(result);
    wall = performance.now() - start;
  }
  return Math.min(wall, cpuMs() - cpuStart) / calls;
}

const trials: { name: string; subject: Subject<unknown>; timing: Timing }[] = [];
for (const name of job.workloads) {
  const subject = await prepare(name, makeInputs(WORKLOADS[name].inputs));
  if (subject === null) continue;
  // The second result shows the effect of a training step.
  await subject.run();
  trials.push({ name, subject, timing: { ms: Infinity, checksum: checksum(await subject.read(await subject.run())) } });
}
// Taking turns spreads each workload over the whole run, so that one busy spell cannot spoil it.
for (let round = 0; round < job.rounds; round++) {
  for (const trial of trials)
    trial.timing = { ...trial.timing, ms: Math.min(trial.timing.ms, await timeBatch(trial.subject)) };
}
// A peer's thread pool would keep the process alive.
process.stdout.write(`\n${JSON.stringify(Object.fromEntries(trials.map(({ name, timing }) => [name, timing])))}`, () =>
  process.exit(),
);
