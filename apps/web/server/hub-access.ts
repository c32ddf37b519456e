import type { PageAccess } from "@warpwatch/hub";

// Next bundles pages apart from the server, so the two share globals but no module instances.
const shared = globalThis as { warpwatchHub?: PageAccess };

export function provideHub(hub: PageAccess): void {
  shared.warpwatchHub = hub;
}

export function theHub(): PageAccess {
  if (!shared.warpwatchHub) throw new Error("These pages need a hub: start them with `warpwatch serve`.");
  return shared.warpwatchHub;
}
