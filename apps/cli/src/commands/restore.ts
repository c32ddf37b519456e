import { type Restored, restore } from "@warpwatch/store";
import type { Command } from "commander";
import { flag } from "../flags";
import { backupPath, dataFlag } from "../hub/flags";
import { databaseNameOf, storeOptionsOf } from "../hub/store-options";

interface RestoreFlags {
  data: string;
  discardReplaced?: boolean;
  json?: boolean;
}

export function define(command: Command): void {
  command
    .argument("<file>", "a file from warpwatch backup", backupPath)
    .addOption(dataFlag())
    .addOption(flag("--discard-replaced", "do not first back up what is replaced, into the data folder"))
    .addOption(flag("--json", "print JSON"))
    .addHelpText(
      "after",
      "\nIt replaces the whole database, and works while hubs run. DATABASE_URL selects PostgreSQL.",
    )
    .action(async (file: string, { data, discardReplaced, json }: RestoreFlags) => {
      const restored = await restore({ ...storeOptionsOf(data), keepReplaced: !discardReplaced }, file);
      console.log(json ? JSON.stringify({ file, ...restored }, null, 2) : textOf(restored, databaseNameOf(data)));
    });
}

function textOf({ createdAt, replaced, keptHosts }: Restored, database: string): string {
  return [
    `Restored the backup of ${createdAt.toISOString()} into ${database}.`,
    "Agents refill the time since, as far back as their spools reach.",
    keptHosts.length > 0 && `These hosts enrolled after it, and were kept: ${keptHosts.join(", ")}`,
    replaced && `What it replaced is kept in ${replaced}`,
  ]
    .filter(Boolean)
    .join("\n");
}
