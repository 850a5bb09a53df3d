// Replays what scripts/record/python_text.py recorded from Python.
import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import * as py from 'tfjs-aten/python';
import * as json from 'tfjs-aten/python/stdlib/json';
import * as re from 'tfjs-aten/python/stdlib/re';
import { describe, expect, it } from 'vitest';
import { groupByOp } from '../cases.js';

const lines = gunzipSync(readFileSync('test/python/text.jsonl.gz')).toString().trim().split('\n');

function decoded(value) {
  if (Array.isArray(value)) return value.map(decoded);
  if (typeof value !== 'object' || value === null) return value;
  const [[kind, content]] = Object.entries(value);
  return py[kind](decoded(content));
}

function answer(op, args) {
  const [owner, name] = op.split('.');
  if (owner === 'str') return py.invoke(args[0], name, ...args.slice(1));
  return (name ? { json, re }[owner][name] : py[op === 'percent' ? 'mod' : op])(...args);
}

describe("Python's text", () => {
  it.each(groupByOp(lines.map((line) => JSON.parse(line))))('%s gives the recorded answers and errors', (op, cases) => {
    const wrong = cases.flatMap(({ args, want }) => {
      let got;
      try {
        got = py.repr(answer(op, decoded(args)));
      } catch (error) {
        got = `${error.name}: ${py.str(error)}`;
      }
      return got === want ? [] : [`${py.repr(decoded(args))} gave ${got}, not ${want}`];
    });
    expect(wrong).toEqual([]);
  });
});
