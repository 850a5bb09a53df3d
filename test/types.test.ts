import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import * as idioms from './types/idioms.js';

test("users' code type-checks against the built package", () => {
  const { stdout, status } = spawnSync('npx tsc -p test/types', { shell: true, encoding: 'utf8' });
  expect({ stdout, status }).toEqual({ stdout: '', status: 0 });
});

test.each(Object.entries(idioms))('the idioms of %s run', (_, group) => {
  for (const idiom of group) expect(idiom, String(idiom)).not.toThrow();
});
