import { afterAll, beforeAll, expect, test } from 'vitest';
import { at } from '#at';
import { bundle, launch, serve, visit } from './chromium.js';

let browser, script;
beforeAll(async () => {
  [browser, script] = [await launch(), await bundle('test/browser/compute.ts')];
});
afterAll(() => browser?.close());

const SHOW = 'onmessage = ({ data }) => (document.body.textContent = data);';

test.each([
  ['a page', `${SHOW} import('./compute.js');`, "default-src 'self' 'wasm-unsafe-eval'"],
  ['a page that forbids WebAssembly', `${SHOW} import('./compute.js');`, "default-src 'self'"],
  ['a worker', `new Worker('compute.js', { type: 'module' }).${SHOW}`, "default-src 'self' 'wasm-unsafe-eval'"],
])('the package computes without unsafe-eval in %s', async (_, main, policy) => {
  const html = '<!doctype html><body><script type="module" src="main.js"></script>';
  const site = await serve({ 'index.html': html, 'main.js': main, 'compute.js': script }, policy);
  try {
    const { page, complaints } = await visit(browser, site.url);
    expect(await page.getByText('tensor(').textContent()).toBe('tensor(64.)');
    expect(complaints).toEqual([]);
  } finally {
    site.close();
  }
});

test.each([
  [
    'a cross-origin isolated page',
    { 'cross-origin-opener-policy': 'same-origin', 'cross-origin-embedder-policy': 'require-corp' },
    2,
  ],
  ['any other page', {}, 1],
])('set_num_threads(2) on %s', async (_, headers, threads) => {
  const files = {
    'index.html': '<!doctype html><body><script type="module" src="main.js"></script>',
    'main.js': await bundle('test/browser/threads.ts'),
    'worker.js': await bundle('dist/worker.js'),
  };
  const site = await serve(files, undefined, headers);
  try {
    const { page, complaints } = await visit(browser, site.url);
    expect(await page.getByText('threads:').textContent()).toBe(`threads: ${threads}, same: true`);
    expect([page.workers().length, complaints]).toEqual([threads - 1, []]);
  } finally {
    site.close();
  }
});

test('at.hub downloads a file once, and a later visit finds it in the cache', async () => {
  const saved = (value) => at.serialize({ weight: at.tensor(value) }, { format: 'safetensors' });
  const files = {
    'index.html': '<!doctype html><body><script type="module" src="main.js"></script>',
    'main.js': await bundle('test/browser/hub.ts'),
    'weights.safetensors': await saved(1),
  };
  const site = await serve(files);
  try {
    const { page, complaints } = await visit(browser, site.url);
    const shown = () => page.getByText('tensor(').textContent();
    expect(await shown()).toBe('tensor(1)');
    files['weights.safetensors'] = await saved(2);
    await page.reload();
    expect(await shown()).toBe('tensor(1)');
    await page.evaluate(() => caches.delete('torch/hub/checkpoints'));
    await page.reload();
    expect([await shown(), complaints]).toEqual(['tensor(2)', []]);
  } finally {
    site.close();
  }
});
