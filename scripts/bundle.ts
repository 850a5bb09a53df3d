import { rmSync } from 'node:fs';
import { resolve } from 'node:path';
import { type BuildOptions, type Plugin, build } from 'esbuild';

rmSync('dist', { recursive: true, force: true });

const common: BuildOptions = {
  format: 'esm',
  platform: 'neutral',
  target: 'es2022',
  logLevel: 'warning',
  logOverride: { 'empty-glob': 'silent' },
};

// For Node, where one file loads several times faster than hundreds. The entries share it, and so their classes.
const bundled: BuildOptions = {
  ...common,
  outdir: 'dist',
  bundle: true,
  packages: 'external',
  // Parsing is most of the time that importing takes. Names stay, for stack traces.
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 200,
};

/** Leaves the imports of one source file to an entry that is bundled apart. */
const apart = (file: string, entry: string): Plugin => ({
  name: entry,
  setup: (builder) =>
    builder.onResolve({ filter: /index\.js$/ }, ({ path, resolveDir }) =>
      resolve(resolveDir, path) === resolve(file) ? { path: entry, external: true } : undefined,
    ),
});

const entryPoints = {
  index: 'src/index.ts',
  tfjs: 'src/tfjs/index.ts',
  ao: 'src/ao/index.ts',
  einops: 'src/einops/index.ts',
  cli: 'src/cli/main.ts',
};
await build({ ...bundled, entryPoints, splitting: true, chunkNames: 'library' });
await build({ ...bundled, entryPoints: ['src/adapters/host/simd/worker.ts'] });
await build({
  ...bundled,
  entryPoints: ['src/python/index.ts', 'src/python/stdlib/*.ts', 'src/python/libraries/*.ts'],
  outbase: 'src',
  splitting: true,
  chunkNames: 'python/shared-[hash]',
  plugins: [apart('src/index.js', '#at')],
});

// For bundlers, which leave out the files that a program does not use.
await build({
  ...common,
  outdir: 'dist/modules',
  entryPoints: [
    'src/*.ts',
    'src/at/**/*.ts',
    'src/adapters/**/*.ts',
    'src/tfjs/**/*.ts',
    'src/einops/*.ts',
    'src/ao/*.ts',
    'src/python/**/*.ts',
  ],
});
