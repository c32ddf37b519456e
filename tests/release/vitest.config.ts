import { defineConfig } from "vitest/config";

const HOUR_MS = 3_600_000;

/** For `npm run test:release`, which builds the project twice. */
export default defineConfig({
  test: {
    include: ["tests/release/*.check.ts"],
    reporters: ["verbose"],
    testTimeout: HOUR_MS,
    hookTimeout: HOUR_MS,
  },
});
