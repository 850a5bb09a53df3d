import { execFileSync } from 'node:child_process';
import { gzipSync } from 'node:zlib';
import { build } from 'esbuild';
import { build as buildWithVite } from 'vite';
import { expect, test } from 'vitest';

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

/** A program with what it uses of the library, minified for a browser and without tfjs. */
async function bundled(entry) {
  const { output } = await buildWithVite({
    configFile: false,
    logLevel: 'error',
    build: { write: false, rolldownOptions: { input: entry, external: /^@tensorflow\// } },
  });
  return output.find(({ isEntry }) => isEntry).code;
}

const runNode = (args, input) => execFileSync(process.execPath, args, { input, encoding: 'utf8' });

// docs/performance.md gives these sizes.
test.each([
  ['tensors', 140],
  ['cnn', 175],
  ['gpt', 200],
  ['everything', 300],
])('the program %s bundles to under %i kB gzipped, and prints the same', async (name, limit) => {
  const entry = `test/programs/${name}.ts`;
  const code = await bundled(entry);
  expect(gzipSync(code).length).toBeLessThan(1000 * limit);
  expect(runNode(['--input-type=module'], code)).toBe(runNode(['--import', 'tsx', entry]));
});
