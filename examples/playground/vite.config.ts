import { defineConfig } from 'vite';

export default defineConfig({
  base: './',
  // Vite would find these only when a worker first imports one, and then reload the page.
  optimizeDeps: {
    include: [
      'fflate/browser',
      ...['core', 'backend-cpu', 'backend-wasm', 'backend-webgl', 'backend-webgpu'].map(
        (name) => `@tensorflow/tfjs-${name}`,
      ),
    ],
  },
  // A module prints the name of its class, which a minifier would change.
  worker: { format: 'es', rolldownOptions: { output: { keepNames: true } } },
  // A Content Security Policy can refuse data: URLs.
  build: { assetsInlineLimit: 0 },
});
