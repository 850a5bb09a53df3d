/** `npm run bench -- [--only a,b] [--engines a,b] [--threads N] [--rounds N] [--write]`. See docs/performance.md. */
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { cpus, loadavg } from 'node:os';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { agree, mapValues } from './data.js';
import type { Job, Timing } from './engine.js';
import { HABITS, additionBesideHeap, importTime, peakOfUndisposedAdditions, perSampleGradients } from './probes.js';
import { JOBS, OPERATIONS, WORKLOADS } from './workloads.js';

const PEERS = ['tfjs-wasm', 'jax-js', 'onnxruntime-web'];
const PYTHON = process.env.TORCH_PYTHON;
const DOC = new URL('../docs/performance.md', import.meta.url);

const local = (path: string): string => fileURLToPath(new URL(path, import.meta.url));

function refuse(message: string): never {
  console.error(message);
  process.exit(2);
}

function choose(list: string | undefined, known: string[]): string[] {
  const names = list?.split(',') ?? known;
  const unknown = names.find((name) => !known.includes(name));
  return unknown === undefined
    ? known.filter((name) => names.includes(name))
    : refuse(`"${unknown}" is not one of ${known.join(', ')}`);
}

const text = { type: 'string' } as const;
const { values: options } = parseArgs({
  options: { only: text, engines: text, threads: text, rounds: text, write: { type: 'boolean' } },
});
const count = (value: string): number =>
  /^[1-9]\d*$/.test(value) ? Number(value) : refuse(`"${value}" is not a positive integer`);
const [threads, rounds] = [count(options.threads ?? '1'), count(options.rounds ?? '10')];
const engines = choose(options.engines, [...(PYTHON ? ['pytorch'] : []), ...PEERS, 'at']);
const names = choose(options.only, Object.keys(WORKLOADS));
const isWhole = !options.only && !options.engines && threads === 1;
if (options.write && !(isWhole && PYTHON)) refuse('--write needs a whole run on one thread, with TORCH_PYTHON set');

/** Runs some workloads on one engine, in a process of their own. */
function time(engine: string, workloads: string[], threadCount = threads): Record<string, Timing> {
  console.error(`${engine}: ${workloads.join(' ')}`);
  const job: Job = { engine, workloads, threads: threadCount, rounds, batchMs: workloads[0] in JOBS ? 200 : 30 };
  const input = JSON.stringify({ ...job, inputs: mapValues(WORKLOADS, ({ inputs }) => inputs) });
  const [command, ...args] =
    engine === 'pytorch' && PYTHON
      ? [PYTHON, '-B', local('engines/pytorch.py')]
      : [process.execPath, ...process.execArgv, local('child.ts')];
  return JSON.parse(execFileSync(command, args, { input, encoding: 'utf8' }).trim().split('\n').at(-1) ?? '');
}

// The operations share a process. Each job has its own, since they are large.
const batches = [
  names.filter((name) => name in OPERATIONS),
  ...names.filter((name) => name in JOBS).map((name) => [name]),
];
const timings: Record<string, Record<string, Timing | undefined>> = Object.fromEntries(
  engines.map((engine) => [engine, {}]),
);
for (const batch of batches.filter(({ length }) => length > 0)) {
  const able = engines.filter((engine) => engine !== 'jax-js' || batch[0] in OPERATIONS);
  for (const engine of able) Object.assign(timings[engine], time(engine, batch));
}

/** NaN where the engine did not run the workload, or where its result differs from the first engine's. */
function msOf(engine: string, name: string): number {
  const timing = timings[engine]?.[name];
  const reference = engines.map((other) => timings[other][name]).find(Boolean);
  if (!timing || !reference) return NaN;
  if (agree(timing.checksum, reference.checksum, name in JOBS ? 1e-3 : 5e-5)) return timing.ms;
  process.exitCode = 1;
  return NaN;
}

function ratiosOf(name: string): number[] {
  const peers = PEERS.map((peer) => msOf(peer, name)).filter((ms) => ms > 0);
  return [peers.length > 0 ? Math.min(...peers) : NaN, msOf('pytorch', name)].map((other) => msOf('at', name) / other);
}

const figure = (value: number): string =>
  Number.isNaN(value) ? '' : value.toFixed(value < 10 ? 2 : value < 100 ? 1 : 0);
const row = (cells: string[]): string => `| ${cells.join(' | ')} |`;
const table = (head: string[], rows: string[][]): string =>
  [head, head.map((_, i) => (i ? '--:' : '---')), ...rows].map(row).join('\n');

function workloadRow(name: string): string[] {
  const cell = (engine: string): string =>
    timings[engine][name] && Number.isNaN(msOf(engine, name)) ? 'WRONG' : figure(msOf(engine, name));
  const [overPeer, overPytorch] = ratiosOf(name);
  const verdict = overPeer > 1 ? `**${figure(overPeer)}**` : figure(overPeer);
  return [`\`${name}\`: ${WORKLOADS[name].about}`, ...engines.map(cell), verdict, figure(overPytorch)];
}

function meansRow(rows: string[]): string[] {
  const mean = (column: number): number =>
    Math.exp(rows.reduce((sum, name) => sum + Math.log(ratiosOf(name)[column]), 0) / rows.length);
  return ['geometric mean', ...engines.map(() => ''), figure(mean(0)), figure(mean(1))];
}

function probeTables(): string[] {
  const block = (threadCount: number): number => time('at', ['block'], threadCount).block.ms;
  const heaps = [0, 30, 200];
  return [
    table(
      ['Other costs', ''],
      [
        ['Speed-up of `block` on two threads', figure(block(1) / block(2))],
        ['Per-sample gradients of a CNN at batch 64, `vmap(grad(…))` ÷ a loop', figure(perSampleGradients())],
        ['Importing the package, on top of tfjs, in ms', figure(importTime())],
        ['Peak memory of 1,500 additions of 4 MB, nothing disposed, in MB', figure(peakOfUndisposedAdditions())],
      ],
    ),
    table(
      ['ms per addition of 4 MB, beside small objects of', ...heaps.map((heapMb) => `${heapMb} MB`)],
      Object.entries(HABITS).map(([label, habit]) => [
        label,
        ...heaps.map((heapMb) => figure(additionBesideHeap(heapMb, habit))),
      ]),
    ),
  ];
}

const operations = batches[0];
const rows = [
  ...operations.map(workloadRow),
  ...(operations.length > 1 ? [meansRow(operations)] : []),
  ...batches.slice(1).flat().map(workloadRow),
];
const report = [
  `${cpus()[0].model}, Node ${process.version}, ${threads === 1 ? 'one thread' : `${threads} threads`}, load average ${loadavg()[1].toFixed(1)} on ${cpus().length} cores.`,
  table(['ms per call', ...engines, 'at ÷ best peer', 'at ÷ pytorch'], rows),
  ...(isWhole ? probeTables() : []),
].join('\n\n');
console.log(report);
if (options.write && !process.exitCode) {
  writeFileSync(
    DOC,
    readFileSync(DOC, 'utf8').replace(/(?<=<!-- results -->\n)[^]*(?=<!-- end -->)/, () => `${report}\n`),
  );
}
