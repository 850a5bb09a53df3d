// Measures how well translations read: tsx scripts/measure-port.ts SOURCES CASES.jsonl, after a build.
// It translates each `file.py:Name` that CASES mentions, from the packages in SOURCES. Then it counts the files that
// compile under `strict`, and the operators and subscripts that need no call of the runtime.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { port } from 'tfjs-aten/port';
import { write } from './entries.js';

const [sources, cases] = process.argv.slice(2);
if (cases === undefined) throw new Error('usage: measure-port.ts SOURCES CASES.jsonl');

const wanted = new Map<string, string[]>();
for (const reference of new Set(readFileSync(cases, 'utf8').match(/[\w/]+\.py:\w+/g))) {
  const [file, name] = reference.split(':');
  wanted.set(file, [...(wanted.get(file) ?? []), name]);
}

const folder = mkdtempSync(join(tmpdir(), 'measure-port-'));
mkdirSync(join(folder, 'node_modules'));
symlinkSync(process.cwd(), join(folder, 'node_modules/tfjs-aten'), 'junction');
write(`${folder}/package.json`, '{ "type": "module" }');
const compilerOptions = {
  strict: true,
  noEmit: true,
  skipLibCheck: true,
  module: 'nodenext',
  target: 'es2022',
  types: [],
};
write(`${folder}/tsconfig.json`, JSON.stringify({ compilerOptions, include: ['out'] }));

const read = (path: string): string | undefined => (existsSync(path) ? readFileSync(path, 'utf8') : undefined);
const totals = new Map<string, { files: string[]; operators: number; atRunTime: number }>();
for (const [i, [entry, only]] of [...wanted].entries()) {
  const { files, counts } = await port(resolve(sources, entry), { files: read, only, paths: [resolve(sources)] });
  for (const { path, text } of files) write(`${folder}/out/${i}/${path}`, text);
  for (const group of ['all', entry.split('/')[0]]) {
    const total = totals.get(group) ?? { files: [], operators: 0, atRunTime: 0 };
    total.files.push(...files.map(({ path }) => `out/${i}/${path}`));
    total.operators += counts.operators;
    total.atRunTime += counts.atRunTime;
    totals.set(group, total);
  }
}

const compiler = resolve('node_modules/typescript/bin/tsc');
const { stdout } = spawnSync(process.execPath, [compiler], { cwd: folder, encoding: 'utf8', maxBuffer: 2 ** 28 });
const failing = new Set(stdout.match(/^\S+(?=\(\d+,\d+\): error)/gm));
rmSync(folder, { recursive: true });

const percent = (part: number, whole: number): string => `${((100 * part) / whole).toFixed(1)}% of ${whole}`;
for (const [group, { files, operators, atRunTime }] of totals) {
  const strict = percent(files.filter((file) => !failing.has(file)).length, files.length);
  console.log(`${group}: ${strict} files compile, ${percent(operators - atRunTime, operators)} operators are direct`);
}
