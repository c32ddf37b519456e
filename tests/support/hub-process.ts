import { ADMIN_TOKEN, apiAt } from "./api";
import { freePort, scratchFolder, startWarpwatch } from "./processes";

export interface HubOptions {
  port?: number;
  data?: string;
  pages?: boolean;
  localAgent?: boolean;
  args?: string[];
  env?: Record<string, string>;
  nodeFlags?: string[];
}

export type HubProcess = Awaited<ReturnType<typeof startHubProcess>>;

/** Runs `warpwatch serve` on loopback. Pass `port` and `data` of an earlier one to restart it. */
export async function startHubProcess(options: HubOptions = {}) {
  const port = options.port ?? (await freePort());
  const data = options.data ?? scratchFolder();
  const args = ["serve", "--listen", `127.0.0.1:${port}`, "--data", data, ...(options.args ?? [])];
  if (!options.pages) args.push("--no-pages");
  if (!options.localAgent) args.push("--no-local-agent");
  const running = startWarpwatch(args, { WARPWATCH_ADMIN_TOKEN: ADMIN_TOKEN, ...options.env }, options.nodeFlags);
  const [, scheme] = await running.printed(/Warpwatch is running at (https?):/);
  const url = `${scheme}://127.0.0.1:${port}`;
  return { running, port, data, url, api: apiAt(url) };
}
