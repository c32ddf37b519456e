import type { Hub, PageAccess, Pages } from "@warpwatch/hub";
import { localUrlOf } from "@warpwatch/hub";
import { packageRoot } from "../package-root";

/** Agents keep whatever was not acknowledged, so giving up on a stuck database loses nothing. */
const STOP_DEADLINE_MS = 20_000;

export async function createPages(hub: PageAccess): Promise<Pages> {
  const web = await import("@warpwatch/web/server");
  return web.createPages({ packageRoot, hub });
}

/** The URL to open in a browser on this machine. */
export function browserUrlOf({ address }: Hub, secure: boolean): string {
  const everywhere = address.host === "0.0.0.0" || address.host === "::";
  return localUrlOf(everywhere ? { ...address, host: "localhost" } : address, secure);
}

/** Resolves on the first signal to stop. The handlers stay, since npm passes on a Ctrl+C that we also get ourselves. */
export function stopRequested(): Promise<void> {
  return new Promise<void>((resolve) => {
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) process.on(signal, () => resolve());
  }).then(() => void setTimeout(() => process.exit(1), STOP_DEADLINE_MS).unref());
}
