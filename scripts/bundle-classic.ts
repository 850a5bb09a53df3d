// Builds, from the ES modules in dist, the package for loaders that cannot take those.
import { readdirSync } from 'node:fs';
import { type BuildOptions, type Plugin, build } from 'esbuild';
import { ENTRIES, markAsCommonJs, writeTypesBeside } from './entries.js';

const common: BuildOptions = { target: 'es2022', logLevel: 'warning', define: { 'import.meta': 'importMeta' } };

// For a `require` that cannot load an ES module, such as Jest's.
const shared = readdirSync('dist').flatMap((file) => (/^(shared-.*|worker)\.js$/.test(file) ? `dist/${file}` : []));
await build({
  ...common,
  entryPoints: [...ENTRIES.map(({ output }) => `dist/${output}.js`), ...shared],
  outdir: 'dist/cjs',
  format: 'cjs',
  supported: { 'dynamic-import': false },
  minifyWhitespace: true,
  lineLimit: 200,
  banner: {
    js: `'use strict';const urlOfFile=(path)=>process.getBuiltinModule('node:url').pathToFileURL(path).href;
const importMeta={get url(){return urlOfFile(__filename)},resolve:(name)=>urlOfFile(require.resolve(name))};`,
  },
});
markAsCommonJs('dist/cjs');
writeTypesBeside('dist/cjs');

/** tfjs is the page's `tf`. Its all-in-one script keeps the class of the cpu backend to itself. */
const fromGlobalTf: Plugin = {
  name: 'global-tf',
  setup(builder) {
    builder.onResolve({ filter: /^@tensorflow\// }, ({ path }) => ({ path, namespace: 'tf' }));
    builder.onLoad({ filter: /core$/, namespace: 'tf' }, () => ({ contents: 'module.exports = tf;' }));
    builder.onLoad({ filter: /cpu$/, namespace: 'tf' }, () => ({
      contents: "export const MathBackendCPU = tf.findBackend('cpu').constructor;",
    }));
  },
};

// For a page without a bundler.
await build({
  ...common,
  stdin: { contents: "export * from './index.js'; export * as tfjs from './tfjs.js';", resolveDir: 'dist' },
  outfile: 'dist/tfjs-aten.min.js',
  format: 'iife',
  globalName: 'aten',
  bundle: true,
  minify: true,
  plugins: [fromGlobalTf],
  banner: {
    js: `'use strict';
if (!globalThis.tf?.findBackendFactory('cpu')) throw new Error('Load TensorFlow.js, with its cpu backend, before tfjs-aten');
{const importMeta={url:globalThis.document?.currentScript?.src||location.href};`,
  },
  footer: { js: '}' },
});
