// Builds the ES modules in dist. docs/architecture.md says what each is for.
import { copyFileSync, readFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { type BuildOptions, type Plugin, build } from 'esbuild';
import { withDroppableDeclarations } from './droppable.js';
import { ENTRIES, markAsCommonJs, writeTypesBeside } from './entries.js';

rmSync('dist', { recursive: true, force: true });

const WORKER = 'adapters/host/simd/worker';

const common: BuildOptions = { format: 'esm', platform: 'neutral', target: 'es2022', logLevel: 'warning' };

/** What a page fetches only on demand stays in Node's one file. */
const importingAtOnce: Plugin = {
  name: 'importing-at-once',
  setup: (builder) =>
    builder.onLoad({ filter: /src.at.(io|export|inspect).*\.ts$/ }, ({ path }) => {
      const imports: string[] = [];
      const text = readFileSync(path, 'utf8').replace(/await import\(('[^']+')\)/g, (_, target) => {
        const name = `imported${imports.length}`;
        imports.push(`import * as ${name} from ${target};`);
        return name;
      });
      return { contents: imports.join('') + text, loader: 'ts' };
    }),
};

// For Node, where one file loads several times faster than hundreds. The entries share it, and so their classes.
const bundled: BuildOptions = {
  ...common,
  outdir: 'dist',
  bundle: true,
  packages: 'external',
  plugins: [importingAtOnce],
  // Parsing is most of the time that importing takes. Names stay, for stack traces.
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 200,
};
const entryPoints = [...ENTRIES, { source: 'cli/main', output: 'cli' }].map(({ source, output }) => ({
  in: `src/${source}.ts`,
  out: output,
}));
await build({ ...bundled, entryPoints, splitting: true, chunkNames: 'shared-[hash]' });
await build({ ...bundled, entryPoints: [`src/${WORKER}.ts`] });

// For bundlers, which leave out the files that a program does not use.
await build({ ...common, outdir: 'dist/modules', entryPoints: ['src/**/*.ts'] });
rmSync('dist/modules/cli', { recursive: true });
for (const file of readdirSync('dist/modules/at', { recursive: true, encoding: 'utf8' })) {
  // The files in `tensor` extend Tensor as they load.
  if (!file.endsWith('.js') || file.startsWith('tensor')) continue;
  const path = `dist/modules/at/${file}`;
  writeFileSync(path, withDroppableDeclarations(readFileSync(path, 'utf8')));
}
// For Node, a bundler only copies the worker's file, which must then need no other.
copyFileSync('dist/worker.js', `dist/modules/${WORKER}.js`);

// An ES module may import CommonJS's types, but not the other way round.
markAsCommonJs('dist/types');
writeTypesBeside('dist');
