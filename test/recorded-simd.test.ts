// The recorded cases are too small to reach the SIMD kernels, so a sample is replayed with those kernels forced.
import { at } from '#at';
import { expect, test, vi } from 'vitest';
import { host } from '../dist/modules/adapters/host/index.js';
import { withSimd } from '../dist/modules/adapters/host/simd/index.js';
import { installPrimitives } from '../dist/modules/at/core/primitives/index.js';
import { readCases, recordingsIn } from './cases.js';
import { runCase } from './replay/run.js';

// The bundle for Node hides its primitives, and the same code in separate modules does not.
vi.mock('#at', () => import('../dist/modules/index.js'));
const forced = withSimd(host, 0);
installPrimitives(forced);

const folder = 'test/cases';
const every = Number(process.env.EVERY ?? 7);

test('a sum of two numbers reaches the forced kernels', () => {
  const binary = vi.spyOn(forced, 'binary');
  expect(at.ones(1).add(1).item()).toBe(2);
  expect(binary).toHaveBeenCalledOnce();
  binary.mockRestore();
});

test.each(recordingsIn(folder))('%s answers as PyTorch does on the SIMD kernels', (family) => {
  const sample = readCases(folder, family).filter((_, position) => position % every === 0);
  const failures = sample.flatMap((item) => runCase(item)?.report ?? []);
  expect(failures.slice(0, 4).join('\n\n')).toBe('');
});
