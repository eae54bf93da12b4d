import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    exclude: ['**/node_modules/**', 'test/fixtures/**'],
    // These only end a hung test. Speed is measured in bench/.
    testTimeout: 180_000,
    hookTimeout: 180_000,
    maxWorkers: '100%',
    // As the command does: optimising a grammar takes far longer than the parses that it would speed up.
    execArgv: ['--no-wasm-dynamic-tiering', '--no-wasm-tier-up'],
  },
});
