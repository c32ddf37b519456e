import { serveChild } from "@warpwatch/agent/children";
import type { Command } from "commander";

export function define(command: Command): void {
  command
    .argument("<task>")
    .argument("<parent>", "its process id", Number)
    .argument("<files>", "how many it passed", Number)
    .action(serveChild);
}
