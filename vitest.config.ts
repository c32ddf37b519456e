import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["{agent,apps,packages,scripts,tests}/**/*.test.ts"],
    exclude: ["**/node_modules/**", "**/.next/**"],
    setupFiles: ["tests/support/seed.ts"],
    // Deadlines only end a stuck test. Speed is measured in the benchmarks.
    testTimeout: 90_000,
    hookTimeout: 120_000,
    maxWorkers: 3,
  },
});
