import { defineConfig } from 'vitest/config';

const limits = { testTimeout: 400_000, hookTimeout: 400_000, globalSetup: ['test/support/run-folder.ts'] };

export default defineConfig({
  test: {
    // Most tests wait on child processes, so a worker a core does not crowd the main one.
    maxWorkers: '100%',
    projects: [
      { test: { name: 'default', include: ['test/**/*.test.ts'], exclude: ['test/extended/**'], ...limits } },
      // These need programs beyond Node and Terraform; .ci/run installs them.
      { test: { name: 'extended', include: ['test/extended/**/*.test.ts'], ...limits } },
    ],
  },
});
