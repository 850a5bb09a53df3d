import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';

test("users' code type-checks against the built package", () => {
  const { stdout, status } = spawnSync('npx tsc -p test/types', { shell: true, encoding: 'utf8' });
  expect({ stdout, status }).toEqual({ stdout: '', status: 0 });
});
