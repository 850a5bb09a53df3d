// Drives the Chromium on PATH, with pages served from loopback.
// Both GPU backends run on its software renderer or, with REAL_GPU=1, on the machine's Vulkan driver.
import { existsSync } from 'node:fs';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { delimiter, join } from 'node:path';
import { build } from 'esbuild';
import { type Browser, type Page, chromium } from 'playwright-core';

const FLAGS = [
  '--enable-unsafe-webgpu',
  // Without Vulkan for both, the first synchronous read on webgpu gives zeros and destroys the device.
  '--enable-features=Vulkan',
  ...(process.env.REAL_GPU
    ? [
        '--use-vulkan=native',
        '--use-angle=vulkan',
        '--disable-vulkan-surface',
        '--disable-gpu-compositing',
        '--ignore-gpu-blocklist',
        '--enable-gpu',
      ]
    : ['--use-vulkan=swiftshader', '--use-angle=swiftshader']),
  '--disable-quic',
  '--disable-gpu-watchdog',
];

export function launch(): Promise<Browser> {
  const folders = process.env.PATH?.split(delimiter) ?? [];
  const executablePath = folders.map((folder) => join(folder, 'chromium')).find(existsSync);
  if (!executablePath) throw new Error('chromium is not on PATH. On Debian: apt-get install chromium');
  return chromium.launch({ executablePath, args: FLAGS });
}

/** A script and all that it imports, as one module for a browser. A Node built-in among them fails the build. */
export async function bundle(entry: string): Promise<string> {
  const { outputFiles } = await build({
    entryPoints: [entry],
    bundle: true,
    format: 'esm',
    target: 'es2022',
    write: false,
  });
  return outputFiles[0].text;
}

export interface Site {
  readonly url: string;
  close(): void;
}

const TYPES: Record<string, string> = {
  html: 'text/html',
  js: 'text/javascript',
  css: 'text/css',
  svg: 'image/svg+xml',
  wasm: 'application/wasm',
};

/** Serves `files`, by path, under a Content Security Policy that has no `unsafe-eval`. */
export async function serve(
  files: Record<string, string | Uint8Array>,
  policy = "default-src 'self' 'wasm-unsafe-eval'",
  headers: Record<string, string> = {},
): Promise<Site> {
  const server = createServer(({ url = '' }, response) => {
    const path = url === '/' ? 'index.html' : url.slice(1);
    const type = TYPES[path.split('.').pop() ?? ''] ?? 'application/octet-stream';
    response.writeHead(Object.hasOwn(files, path) ? 200 : 204, {
      'content-type': type,
      'content-security-policy': policy,
      ...headers,
    });
    response.end(files[path]);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/`, close: () => void server.close() };
}

/** Notices that say nothing of correctness. */
const HARMLESS = /synchronously reading data|GPU stall due to ReadPixels|^UserWarning|timestamp-query/;

/** Opens a page. `complaints` collects its errors and warnings, since a shader that does not compile only warns. */
export async function visit(browser: Browser, url: string): Promise<{ page: Page; complaints: string[] }> {
  const page = await browser.newPage();
  const complaints: string[] = [];
  page.on('pageerror', (error) => complaints.push(String(error)));
  page.on('console', (message) => {
    if (['warning', 'error'].includes(message.type()) && !HARMLESS.test(message.text()))
      complaints.push(message.text());
  });
  await page.goto(url);
  return { page, complaints };
}

/** Drops files or folders on the page, as from a file manager. A script's own `DataTransfer` cannot hold a folder. */
export async function dropPaths(page: Page, ...files: string[]): Promise<void> {
  const session = await page.context().newCDPSession(page);
  const drag = { x: 5, y: 5, data: { items: [], files, dragOperationsMask: 1 } };
  for (const type of ['dragEnter', 'dragOver', 'drop'] as const)
    await session.send('Input.dispatchDragEvent', { type, ...drag });
}

/** The files of a site whose page runs `probes.ts`. */
export async function probeFiles(): Promise<Record<string, string>> {
  return {
    'index.html': '<!doctype html><script type="module" src="probes.js"></script>',
    'probes.js': await bundle('test/browser/probes.ts'),
  };
}

/** Calls a function of `probes.ts` in the page. */
export function probe<Result>(page: Page, name: string, ...args: unknown[]): Promise<Result> {
  return page.evaluate((call) => Reflect.get(globalThis, 'probes')[call.name](...call.args), { name, args });
}
