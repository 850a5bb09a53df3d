import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    testTimeout: 60_000,
    // Node loads the built package itself, as it does for users.
    server: { deps: { external: [/\/dist\//] } },
  },
});
