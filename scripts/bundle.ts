import { rmSync } from 'node:fs';
import { build } from 'esbuild';

rmSync('dist', { recursive: true, force: true });
// One file loads several times faster than hundreds of modules.
await build({
  entryPoints: { index: 'src/index.ts', worker: 'src/adapters/host/simd/worker.ts' },
  outdir: 'dist',
  bundle: true,
  packages: 'external',
  format: 'esm',
  platform: 'neutral',
  target: 'es2022',
  logLevel: 'warning',
  // The type check reports these.
  logOverride: { 'import-is-undefined': 'silent' },
});
