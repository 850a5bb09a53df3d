import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { afterAll, describe, expect, it } from 'vitest';
import { at } from '#at';
import { archiveOf, argumentsOf } from './export/replay.js';
import { compare } from './replay/compare.js';

const folder = mkdtempSync(join(tmpdir(), 'tfjs-aten-'));
const pathOf = (name: string) => join(folder, name);
afterAll(() => rmSync(folder, { recursive: true }));

const cli = (...args: string[]) =>
  spawnSync(process.execPath, [resolve('dist/cli.js'), ...args], { cwd: folder, encoding: 'utf8' });

const programs = gunzipSync(readFileSync('test/export/programs.jsonl.gz')).toString().trim().split('\n');
const programOf = (name: string) => programs.map((line) => JSON.parse(line)).find(({ op }) => op === name);

describe('tfjs-aten inspect', () => {
  it('lists tensors, with names that cannot steer the terminal', async () => {
    const name = '\x1b[2J\x9b\u202e\n';
    await at.save({ model: { weight: at.ones(2, 3) }, [name]: at.tensor(1), epoch: 3 }, pathOf('a.pt'));
    expect(cli('inspect', 'a.pt')).toMatchObject({
      status: 0,
      stdout: [
        'torch: 2 tensors, 32 bytes',
        '  model.weight                 float32  [2, 3]',
        '  \\u001b[2J\\u009b\\u202e\\u000a  int64    []\n',
      ].join('\n'),
    });
    const { stdout } = cli('inspect', 'a.pt', '--json');
    expect(stdout).toMatch(/^[ -~]+\n$/);
    expect(JSON.parse(stdout).tensors[1]).toEqual({ name, dtype: 'int64', shape: [] });
  });

  it('exits with 3 for a program that cannot run', () => {
    const { entries } = programOf('classifier');
    const changed = Object.entries(entries).map(([name, text]) => [
      name,
      text.replaceAll('aten.linear.', 'mine.linear.'),
    ]);
    writeFileSync(pathOf('custom.pt2'), archiveOf(Object.fromEntries(changed)));
    const { status, stdout } = cli('inspect', 'custom.pt2');
    expect([status, stdout]).toEqual([3, expect.stringMatching(/Inputs:[^]*Outputs:[^]*Unsupported:\n.*mine.linear/)]);
  });

  it('exits with 1 for a bad file, and with 2 for wrong usage', () => {
    writeFileSync(pathOf('page.pt'), '<!doctype html>');
    expect(cli('inspect', 'page.pt')).toMatchObject({ status: 1, stdout: '', stderr: expect.stringContaining('HTML') });
    const { status, stdout } = cli('inspect', '--all', '--json');
    expect([status, JSON.parse(stdout).error]).toEqual([2, expect.stringContaining('--all')]);
  });
});

describe('tfjs-aten run', () => {
  it('takes inputs in order, and writes nested outputs', async () => {
    const { entries, calls } = programOf('nested');
    writeFileSync(pathOf('nested.pt2'), archiveOf(entries));
    await at.save(argumentsOf(calls[0]), pathOf('inputs.pt'));
    expect(cli('run', 'nested.pt2', 'inputs.pt', '-o', 'outputs.pt')).toMatchObject({ status: 0, stderr: '' });
    compare(await at.load(pathOf('outputs.pt')), calls[0].want, 'outputs');
  });

  it('takes inputs by name, and guesses none', async () => {
    const { entries, calls } = programOf('classifier');
    writeFileSync(pathOf('classifier.pt2'), archiveOf(entries));
    const [{ name }] = (await at.inspect(pathOf('classifier.pt2'))).program.inputs;
    const [input] = argumentsOf(calls[0]);
    const run = () => cli('run', 'classifier.pt2', 'inputs.safetensors', '-o', 'outputs.safetensors');

    await at.save({ [name]: input }, pathOf('inputs.safetensors'));
    expect(run().status).toBe(0);
    await at.save({ [name]: input, other: input }, pathOf('inputs.safetensors'));
    expect(run()).toMatchObject({ status: 1, stderr: expect.stringContaining(`holds [${name}, other]`) });
    compare((await at.load(pathOf('outputs.safetensors'))).output, calls[0].want, 'output');
  });
});
