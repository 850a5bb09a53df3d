import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { port } from 'tfjs-aten/port';
import * as py from 'tfjs-aten/python';
import { redirect_stdout } from 'tfjs-aten/python/stdlib/contextlib';
import { StringIO } from 'tfjs-aten/python/stdlib/io';

const FOLDER = resolve('test/python/translated');

/** Translates a program and runs it. The translation stays in `FOLDER`, to be read when a test fails. */
export async function translated(name, source) {
  const { files, diagnostics } = await port('main.py', { files: { 'main.py': source } });
  const path = `${FOLDER}/${name.replace(/\W+/g, '-')}.ts`;
  mkdirSync(FOLDER, { recursive: true });
  writeFileSync(path, files[0].text);
  const block = py.enter(redirect_stdout(new StringIO()));
  const outcome = await import(path).then(
    (exports) => ({ exports }),
    (error) => ({ error }),
  );
  block.exit();
  return { ...outcome, diagnostics, printed: block.value.getvalue() };
}

const cellsIn = (path) => readFileSync(path, 'utf8').split(/^(?=# %% )/m);

/** Each cell of a script as a program, with what Python printed for it. */
export function programsIn(path) {
  const [head, ...cells] = cellsIn(path);
  const outputs = cellsIn(path.replace(/py$/, 'txt'));
  return cells.map((cell, i) => ({
    title: /^# %% (.*)/.exec(cell)[1],
    source: head + cell,
    want: outputs[i].replace(/.*\n/, ''),
  }));
}

const DECIMAL = /(-?\d+\.\d+)/;

/** The printed text, where a decimal that is off by one in its fourth place, or in its last, reads as the wanted one. */
export function forgivingRounding(printed, want) {
  const wanted = want.split(DECIMAL);
  const isClose = (got, text) =>
    got.length === text.length && Math.abs(got - text) <= 1.01 * 10 ** -Math.min(text.split('.')[1].length, 4);
  return printed
    .split(DECIMAL)
    .map((piece, i) => (i % 2 === 1 && i < wanted.length && isClose(piece, wanted[i]) ? wanted[i] : piece))
    .join('');
}
