import type { Subcommand } from "./program";

/** What the agent's bundle carries. */
export const hostCommands: Record<string, Subcommand> = {
  agent: { summary: "Report this host to a hub", load: () => import("./commands/agent") },
  snapshot: { summary: "Show this host now, with no hub", load: () => import("./commands/snapshot") },
};
