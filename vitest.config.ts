import { defineConfig } from 'vitest/config';

const limits = { testTimeout: 180_000, hookTimeout: 180_000 };

export default defineConfig({
  test: {
    projects: [
      { test: { name: 'default', include: ['test/**/*.test.ts'], exclude: ['test/extended/**'], ...limits } },
      // These need programs beyond Node and Terraform; .ci/run installs them.
      { test: { name: 'extended', include: ['test/extended/**/*.test.ts'], ...limits } },
    ],
  },
});
