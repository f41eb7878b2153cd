import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    globalSetup: ['test/support/global-setup.ts'],
    // Only a test that is stuck meets these limits: a run of the fuzzer may take twice its 30 s budget.
    testTimeout: 120_000,
    hookTimeout: 120_000,
    // A test may run the fuzzer, which uses every core and has a budget of time, so two at once are enough.
    maxWorkers: 2,
    maxConcurrency: 1,
  },
});
