import { resolve } from 'node:path';
import { type Plugin, defineConfig } from 'vite';
import { ENTRIES } from '../../scripts/entries.js';

/** `virtual:entries` has a loader for each entry of the package, so that a snippet may import any of them. */
function entries(): Plugin {
  const id = 'virtual:entries';
  const loaders = ENTRIES.map(({ specifier }) => `'${specifier}': () => import('${specifier}')`);
  const file = resolve(import.meta.dirname, 'entries.virtual.js');
  return {
    name: id,
    // A place inside the package, from where its own name resolves.
    resolveId: (source) => (source === id ? file : null),
    load: (path) => (path === file ? `export default { ${loaders} };` : null),
  };
}

export default defineConfig({
  base: './',
  plugins: [entries()],
  // Vite would find a worker's dependencies only when it first imports one, and then reload the page.
  optimizeDeps: { entries: ['*.html', 'tasks/*.ts'] },
  // A module prints the name of its class, which a minifier would change.
  worker: { format: 'es', plugins: () => [entries()], rolldownOptions: { output: { keepNames: true } } },
  build: {
    // A Content Security Policy can refuse data: URLs.
    assetsInlineLimit: 0,
    rolldownOptions: { input: ['index.html', 'reference.html'].map((page) => resolve(import.meta.dirname, page)) },
  },
});
