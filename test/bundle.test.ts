import { build } from 'esbuild';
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
