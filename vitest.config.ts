import { defineConfig } from 'vitest/config';

export default defineConfig({
  // Many tests start real processes, on machines that may be busy.
  test: { include: ['test/**/*.test.ts'], testTimeout: 60_000, hookTimeout: 60_000 },
});
