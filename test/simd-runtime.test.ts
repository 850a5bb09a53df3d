import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { at } from '#at';

/** Runs a script in a process of its own, which has to end by itself, and parses all that it printed. */
function inFreshNode(script, flags = []) {
  const source = `const { at } = await import('#at'); ${script}`;
  const args = [...flags, '--input-type=module', '-e', source];
  return JSON.parse(execFileSync(process.execPath, args, { encoding: 'utf8', timeout: 100_000, stdio: 'pipe' }));
}

test('threads give the same bits, and do not keep the process alive', () => {
  const script = `
    const [a, x, w] = [at.randn([200, 200]), at.randn([1, 16, 40, 40]), at.randn([16, 16, 3, 3])];
    const compute = () => at.cat([a.mm(a).flatten(), at.conv2d(x, w).flatten()]);
    const want = compute();
    const report = [];
    for (const count of [3, 1, 2]) {
      at.set_num_threads(count);
      await new Promise((resolve) => setTimeout(resolve, 200));
      report.push([at.get_num_threads(), [1, 2, 3, 4, 5, 6].every(() => compute().equal(want))]);
    }
    console.log(JSON.stringify(report));`;
  expect(inFreshNode(script)).toEqual([
    [3, true],
    [1, true],
    [2, true],
  ]);
}, 120_000);

test('set_num_threads refuses what PyTorch refuses', () => {
  expect(() => at.set_num_threads(0)).toThrow('set_num_threads expects a positive integer');
  expect(() => at.set_num_threads(1.5)).toThrow('set_num_threads expects an int, but got float');
  expect(at.get_num_threads()).toBe(1);
});

test('without WebAssembly the plain loops run, on one thread', () => {
  const script = `
    delete globalThis.WebAssembly;
    at.set_num_threads(2);
    const a = at.ones([64, 64]);
    console.log(JSON.stringify([at.get_num_threads(), a.mm(a).add(1).sum().item()]));`;
  expect(inFreshNode(script)).toEqual([1, 65 * 64 * 64]);
}, 120_000);
