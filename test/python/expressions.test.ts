// Translates the random expressions that scripts/record/python_expressions.py recorded from Python.
import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import * as py from 'tfjs-aten/python';
import { expect, it } from 'vitest';
import { translated } from './translate.js';

const cases = gunzipSync(readFileSync(process.env.EXPRESSIONS ?? 'test/python/expressions.jsonl.gz'))
  .toString()
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line));

/** Whatever passes through `hidden` has a kind that the translator cannot know. */
const HEAD = 'import math\nimport torch\nhidden = getattr({"f": lambda value: value}, "get")("f")\n';

const caught = (body) =>
  `    try:\n${body.replace(/^ /gm, '     ')}    except Exception as error:\n        return error\n`;

async function wrongAnswers(name, chosen, wrap) {
  const source = HEAD + chosen.map(({ body }, i) => `def case${i}():\n${wrap(body)}`).join('');
  const { exports, diagnostics, error } = await translated(name, source);
  expect([error, diagnostics]).toEqual([undefined, []]);
  return chosen.flatMap(({ body, want }, i) => {
    let got;
    try {
      const value = exports[`case${i}`]();
      got = value instanceof Error ? value.name : py.repr(value);
    } catch (thrown) {
      got = `thrown: ${thrown}`;
    }
    return got === want ? [] : [`case${i} gave ${got}, not ${want}\n${body}`];
  });
}

it("gives Python's value for random expressions", async () => {
  const values = cases.filter(({ op }) => op === 'value');
  expect(await wrongAnswers('values', values, (body) => body)).toEqual([]);
});

it("raises Python's error for those that have none", async () => {
  const errors = cases.filter(({ op }) => op === 'error');
  expect(await wrongAnswers('errors', errors, caught)).toEqual([]);
});
