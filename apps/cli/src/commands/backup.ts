import { backUp } from "@warpwatch/store";
import type { Command } from "commander";
import { flag } from "../flags";
import { backupPath, dataFlag } from "../hub/flags";
import { stopRequested } from "../hub/run";
import { databaseNameOf, storeOptionsOf } from "../hub/store-options";

export function define(command: Command): void {
  command
    .argument("<file>", "the file to write; one that exists is replaced", backupPath)
    .addOption(dataFlag())
    .addOption(flag("--json", "print JSON"))
    .addHelpText("after", "\nIt works while the hub runs. DATABASE_URL selects PostgreSQL. The file holds secrets.")
    .action(async (file: string, { data, json }: { data: string; json?: boolean }) => {
      const stopping = new AbortController();
      void stopRequested().then(() => stopping.abort(new Error("it was interrupted")));
      const saved = await backUp({ ...storeOptionsOf(data), signal: stopping.signal }, file);
      const text = `Wrote ${file} (${saved.bytes.toLocaleString("en")} bytes) from ${databaseNameOf(data)}.`;
      console.log(json ? JSON.stringify(saved, null, 2) : text);
    });
}
