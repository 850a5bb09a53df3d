import { rmSync } from 'node:fs';
import { type BuildOptions, build } from 'esbuild';

rmSync('dist', { recursive: true, force: true });

const options: BuildOptions = {
  outdir: 'dist',
  bundle: true,
  packages: 'external',
  format: 'esm',
  platform: 'neutral',
  target: 'es2022',
  // Parsing is most of the time that importing takes. Names stay, for stack traces.
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 200,
  logLevel: 'warning',
};
// One file loads several times faster than hundreds of modules. The entries share it, and so their classes.
const entryPoints = { index: 'src/index.ts', tfjs: 'src/tfjs/index.ts', cli: 'src/cli/main.ts' };
await build({ ...options, entryPoints, splitting: true, chunkNames: 'library' });
await build({ ...options, entryPoints: ['src/adapters/host/simd/worker.ts'] });
