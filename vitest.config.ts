import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['spec/**/*.spec.ts'],
    testTimeout: 120_000,
    typecheck: { include: ['spec/**/*.spec-d.ts'], tsconfig: 'spec/tsconfig.json' },
  },
});
