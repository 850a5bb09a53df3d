// Runs every code block of the README and MIGRATION.md. A `ts` block must print the `text` block that follows it, or
// else what the `python` block before it printed when scripts/record/docs.py ran that.
// A block that starts with a file's name in a comment is that Python file, or lines from that translation.
import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { format } from 'node:util';
import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest';

const ROOT = resolve('.');
const FOLDER = resolve('test/generated/docs');
const PREAMBLE = "import { at } from 'tfjs-aten';\nconst { nn } = at;\nconst F = nn.functional;\n";
const printedByPython = JSON.parse(readFileSync('test/docs/python.json', 'utf8'));

const blocks = ['README.md', 'MIGRATION.md'].flatMap((page) => {
  const text = readFileSync(page, 'utf8');
  return [...text.matchAll(/^```(\w*)\n([^]*?)^```/gm)].map(({ 1: language, 2: source, index }) => ({
    language,
    source,
    file: /^(?:#|\/\/) (\S+\.(?:py|ts))\b/.exec(source)?.[1],
    place: `${page}-${text.slice(0, index).split('\n').length}`,
  }));
});
const inLanguage = (wanted: string) => blocks.filter(({ language }) => language === wanted);
const programs = inLanguage('ts').filter(({ file }) => !file);
const isOurCommand = ({ source }) => source.startsWith('npx tfjs-aten ');

beforeAll(() => {
  rmSync(FOLDER, { recursive: true, force: true });
  mkdirSync(FOLDER, { recursive: true });
  cpSync('test/docs', FOLDER, { recursive: true });
  for (const { source, place } of programs) {
    writeFileSync(`${FOLDER}/${place}.ts`, source.includes("from 'tfjs-aten") ? source : PREAMBLE + source);
  }
  const compilerOptions = { strict: true, module: 'nodenext', target: 'esnext', skipLibCheck: true, noEmit: true };
  writeFileSync(`${FOLDER}/tsconfig.json`, JSON.stringify({ compilerOptions }));
  process.chdir(FOLDER);
  for (const { file, source } of inLanguage('python')) if (file) writeFileSync(file, source);
  for (const { source } of inLanguage('sh').filter(isOurCommand))
    execFileSync(process.execPath, [`${ROOT}/dist/cli.js`, ...source.trim().split(' ').slice(2)]);
});
afterAll(() => process.chdir(ROOT));

describe('the docs', () => {
  it('have only blocks that are run', () => {
    expect(blocks.filter(({ language }) => !['ts', 'python', 'sh', 'text'].includes(language))).toEqual([]);
  });

  it('type-check under strict', () => {
    const { stdout, status } = spawnSync(process.execPath, [`${ROOT}/node_modules/typescript/bin/tsc`], {
      encoding: 'utf8',
    });
    expect({ stdout, status }).toEqual({ stdout: '', status: 0 });
  });

  it.each(inLanguage('python'))('have recorded the Python at $place', ({ source }) => {
    expect(Object.keys(printedByPython), 'run scripts/record/docs.py').toContain(source);
  });

  it.each(inLanguage('python').filter(({ file }) => file))('show what $file prints in Python', ({ source }) => {
    expect(inLanguage('text').map((block) => block.source)).toContain(printedByPython[source]);
  });

  it.each(inLanguage('ts').filter(({ file }) => file))('quote $file as it is written', ({ file, source }) => {
    const written = readFileSync(file, 'utf8');
    for (const line of source.split('\n').slice(1)) expect(written).toContain(line.trim());
  });

  it.each(inLanguage('sh').filter((block) => !isOurCommand(block)))(
    'leave the commands at $place to CI',
    ({ source }) => {
      const run = readFileSync(`${ROOT}/.ci/run`, 'utf8').split('\n');
      for (const command of source.replace(/#.*/g, '').trim().split(/&&|\n/)) expect(run).toContain(command.trim());
    },
  );

  it.each(programs)('print what they say at $place', async (block) => {
    const [before, after] = [-1, 1].map((step) => blocks[blocks.indexOf(block) + step]);
    const expected = after?.language === 'text' ? after.source : printedByPython[before?.source];
    let printed = '';
    const log = vi.spyOn(console, 'log').mockImplementation((...values) => void (printed += `${format(...values)}\n`));
    await import(`${FOLDER}/${block.place}.ts`).finally(() => log.mockRestore());
    expect(printed).toBe(expected);
  });
});
