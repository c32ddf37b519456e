import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type Address, createLog, startHub } from "@warpwatch/hub";
import { startSimulation } from "@warpwatch/simulator";
import { openStore } from "@warpwatch/store";
import type { Command } from "commander";
import { flag, wholeNumber } from "../flags";
import { listenFlag } from "../hub/flags";
import { browserUrlOf, createPages, stopRequested } from "../hub/run";
import { packageRoot } from "../package-root";

const HISTORY_MINUTES = 60;

export function define(command: Command): void {
  command
    .addOption(listenFlag("127.0.0.1"))
    .addOption(flag("--hosts <n>", "how many hosts to make up").argParser(wholeNumber(1, 200)).default(18))
    .action(demo);
}

async function demo({ listen, hosts }: { listen: Address; hosts: number }): Promise<void> {
  const log = createLog("warn");
  const dataFolder = mkdtempSync(join(tmpdir(), "warpwatch-demo-"));
  process.on("exit", () => rmSync(dataFolder, { recursive: true, force: true, maxRetries: 5 }));
  const onLoopback = /^(localhost|::1|127(\.\d+){3})$/.test(listen.host);
  const stopping = stopRequested();
  const hub = await startHub({
    listen,
    packageRoot,
    log,
    guestRole: onLoopback ? "admin" : "viewer",
    openStore: () => openStore({ dataFolder, packageRoot, log }),
    createPages,
  });
  const { url: hubUrl, token } = hub.local;
  const simulation = startSimulation({ hubUrl, token, hosts, mixed: true, historyMinutes: HISTORY_MINUTES });
  console.log(`Warpwatch is running at ${browserUrlOf(hub, false)}`);
  console.log("This is the demo: every host is made up, nobody has to sign in, and nothing is kept. Ctrl+C ends it.");

  await stopping;
  await simulation.stop();
  await hub.stop();
  process.exit(0);
}
