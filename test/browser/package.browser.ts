import { afterAll, beforeAll, expect, test } from 'vitest';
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
