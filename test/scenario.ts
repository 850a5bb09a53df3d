// A scenario is the twin of a program in scripts/record, and must yield what that one did in PyTorch.
import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { at } from '#at';
import { compare } from './replay/compare.js';

/** Gives the function that declares the twins of one recording. */
export function scenariosIn(recording: string) {
  const recorded = JSON.parse(gunzipSync(readFileSync(`test/scenarios/${recording}.json.gz`)).toString());
  beforeAll(() => at.set_warning_handler(() => {}));
  afterAll(() => at.set_warning_handler(null));
  return (name: string, steps: () => Iterable<unknown>) =>
    test(name, () => {
      at.manual_seed(0);
      let count = 0;
      for (const value of steps()) compare(value, recorded[name][count], `value ${count++}`);
      expect(count).toBe(recorded[name].length);
    });
}

export function errorOf(call: () => unknown): string {
  try {
    call();
  } catch (error) {
    return `${error.name}: ${error.message}`;
  }
  return 'no error';
}
