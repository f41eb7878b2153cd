import { defineConfig } from 'vitest/config';

/** Tests that start the product, or need a build or an outside tool. */
const END_TO_END = ['test/e2e/**/*.test.ts', 'test/**/*.e2e.test.ts'];

/** These install each build tool and package manager, which takes too long for every change. */
const PROJECTS = ['test/projects/*.test.ts'];

/** `.ci/run` must end within 20 minutes on two slow cores, so these have a job of their own. */
const LONG = [
  'test/causes/causes.e2e.test.ts',
  'test/causes/shared-code.e2e.test.ts',
  'test/causes/defaults.e2e.test.ts',
  'test/docs.e2e.test.ts',
  'test/generated/more-seeds.e2e.test.ts',
  'test/released/baselines.e2e.test.ts',
  'test/search/usage/usage.e2e.test.ts',
];

const globalSetup = ['test/support/global-setup.ts'];

export default defineConfig({
  test: {
    // A run of the fuzzer is several processes, so two test files at once are enough.
    maxWorkers: 2,
    maxConcurrency: 1,
    // Tests stop on counts, so a busy machine makes them slow. Only one that is stuck should meet these limits.
    testTimeout: 300_000,
    hookTimeout: 300_000,
    projects: [
      {
        extends: true,
        test: { name: 'unit', include: ['test/**/*.test.ts'], exclude: [...END_TO_END, ...PROJECTS] },
      },
      { extends: true, test: { name: 'projects', include: PROJECTS } },
      { extends: true, test: { name: 'e2e', include: END_TO_END, exclude: LONG, globalSetup } },
      { extends: true, test: { name: 'long', include: LONG, globalSetup } },
    ],
  },
});
