import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    globalSetup: ['test/support/global-setup.ts'],
    // Only a test that is stuck meets these limits: a run of the fuzzer may take twice its 30 s budget.
    testTimeout: 120_000,
    hookTimeout: 120_000,
    // Concurrent tests each run the fuzzer, which already uses every core.
    maxWorkers: 2,
    maxConcurrency: 2,
  },
});
