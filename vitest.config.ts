import { defineConfig } from 'vitest/config';

export default defineConfig(({ mode }) => ({
  test: {
    // Installing the package needs a registry and a few minutes, so it runs only as `script/test --mode install`.
    // What needs Chromium runs only as `script/test-browser`.
    include: [`test/**/*.${mode === 'install' || mode === 'browser' ? mode : 'test'}.ts`],
    // Mastra logs each failure that a test provokes.
    silent: 'passed-only',
    // Many tests start real processes, on machines that may be busy.
    testTimeout: 60_000,
    hookTimeout: 60_000,
  },
}));
