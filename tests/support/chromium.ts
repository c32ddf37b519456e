import { findTool } from "../install/target-host";

// The headless shell is the same engine without a browser's own windows, and takes far less CPU time.
const browsers = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"];

export function chromiumOptions() {
  const executablePath = process.env.WARPWATCH_TEST_CHROMIUM || browsers.map(findTool).find(Boolean);
  if (!executablePath)
    throw new Error("No Chromium on PATH. Run `apt install chromium`, or set WARPWATCH_TEST_CHROMIUM.");
  const args = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
  ];
  return { executablePath, args };
}
