import path from 'node:path';
import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    root: path.resolve(import.meta.dirname, '../..'),
    include: ['e2e/flux/suite.test.ts'],
    globalSetup: 'e2e/support/bundle-server.ts',
    reporters: ['verbose'],
    hookTimeout: 900_000,
  },
});
