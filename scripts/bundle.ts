import { rmSync } from 'node:fs';
import { type BuildOptions, build } from 'esbuild';

rmSync('dist', { recursive: true, force: true });

const common: BuildOptions = { format: 'esm', platform: 'neutral', target: 'es2022', logLevel: 'warning' };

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
const entryPoints = {
  index: 'src/index.ts',
  tfjs: 'src/tfjs/index.ts',
  ao: 'src/ao/index.ts',
  einops: 'src/einops/index.ts',
  cli: 'src/cli/main.ts',
};
await build({ ...bundled, entryPoints, splitting: true, chunkNames: 'library' });
await build({ ...bundled, entryPoints: ['src/adapters/host/simd/worker.ts'] });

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
  ],
});
