import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { build } from 'esbuild';
import { build as buildWithVite } from 'vite';
import { afterAll, expect, test } from 'vitest';

test('both entries bundle for a browser, with nothing from Node', async () => {
  const { metafile } = await build({
    stdin: { contents: "export * from '#at'; export * as tfjs from '#tfjs';", resolveDir: '.' },
    bundle: true,
    format: 'esm',
    platform: 'browser',
    external: ['@tensorflow/*'],
    metafile: true,
    write: false,
  });
  const imports = Object.values(metafile.outputs).flatMap((output) => output.imports.map(({ path }) => path));
  expect(imports.filter((path) => !path.startsWith('@tensorflow/'))).toEqual([]);
});

const folder = mkdtempSync('node_modules/.bundles-');
afterAll(() => rmSync(folder, { recursive: true }));

/**
 * Bundles a program for a browser, minified and without tfjs. Of the result it writes only what a page fetches at once,
 * so that a program which needed more would fail. Returns the entry's path, and the gzipped size of those files.
 */
async function bundled(input) {
  const { output } = await buildWithVite({
    configFile: false,
    logLevel: 'error',
    build: { write: false, modulePreload: false, rolldownOptions: { input, external: /^@tensorflow\// } },
  });
  const fetched = new Set(output.filter(({ isEntry }) => isEntry));
  const target = mkdtempSync(join(folder, 'program-'));
  writeFileSync(join(target, 'package.json'), '{ "type": "module" }');
  let size = 0;
  for (const { fileName, code, imports } of fetched) {
    for (const chunk of output) if (imports.includes(chunk.fileName)) fetched.add(chunk);
    writeFileSync(join(target, basename(fileName)), code);
    size += gzipSync(code).length;
  }
  return { path: join(target, basename([...fetched][0].fileName)), size };
}

const runNode = (args) => execFileSync(process.execPath, args, { encoding: 'utf8' });

async function sizeOf(name) {
  const entry = `test/programs/${name}.ts`;
  const { path, size } = await bundled(entry);
  expect(runNode([path])).toBe(runNode(['--import', 'tsx', entry]));
  return size;
}

// docs/performance.md gives these sizes.
test.each([
  ['tensors', 160],
  ['cnn', 180],
  ['gpt', 185],
])('the program %s bundles to under %i kB gzipped, and prints the same', async (name, limit) => {
  expect(await sizeOf(name)).toBeLessThan(1000 * limit);
});

test.each(['modes', 'everything'])('the program %s prints the same when it is bundled', sizeOf);

test('sparse tensors enter a bundle only when it asks for them', async () => {
  const [without, asking] = [await bundled('test/programs/tensors.ts'), await bundled('test/programs/sparse.ts')];
  expect(readFileSync(without.path, 'utf8')).not.toContain('uncoalesced');
  expect(runNode([asking.path])).toBe(runNode(['--import', 'tsx', 'test/programs/sparse.ts']));
});
