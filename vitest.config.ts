import { defineConfig } from 'vitest/config';

const testTimeout = 120_000;
const integration = 'spec/integration/**/*.spec.ts';

export default defineConfig({
  test: {
    projects: [
      {
        test: {
          name: 'unit',
          include: ['spec/**/*.spec.ts'],
          exclude: [integration, '**/node_modules/**'],
          testTimeout,
          typecheck: { enabled: true, include: ['spec/**/*.spec-d.ts'], tsconfig: 'spec/tsconfig.json' },
        },
      },
      // These need programs that npm does not install.
      {
        test: {
          name: 'integration',
          include: [integration],
          globalSetup: 'spec/integration/support/build.ts',
          testTimeout,
        },
      },
    ],
  },
});
