import { defineConfig } from "@playwright/test";
import "./tests/support/quick-start";
import { chromiumOptions } from "./tests/support/chromium";

export default defineConfig({
  testDir: "tests/browser",
  testMatch: "*.spec.ts",
  // A worker's tests share one hub and agent, which take longer to start than most tests take to run.
  workers: 2,
  retries: process.env.CI ? 1 : 0,
  forbidOnly: true,
  reporter: "list",
  // Deadlines only end a stuck test.
  timeout: 120_000,
  expect: { timeout: 45_000 },
  use: {
    actionTimeout: 45_000,
    viewport: { width: 1400, height: 900 },
    timezoneId: "Asia/Kolkata",
    screenshot: "only-on-failure",
    launchOptions: chromiumOptions(),
  },
});
