import { join } from "node:path";
import type { Host } from "@warpwatch/model";
import { TIMED_HOSTS } from "../../packages/simulator/src/tally";
import { startHubProcess } from "../support/hub-process";
import { startPostgres } from "../support/postgres";
import { scratchFolder, startWarpwatch } from "../support/processes";
import { until } from "../support/wait";
import { openBrowsers } from "./browsers";
import { readTally } from "./made";
import { GPUS_PER_HOST, type Options } from "./options";

export type Rig = Awaited<ReturnType<typeof startRig>>;

type RigOptions = Pick<Options, "hosts" | "pages"> & Partial<Options> & { simulatorArgs?: string[] };

/** A durable PostgreSQL, the built hub and the simulator, each a process, and browsers. Resolves when all are live. */
export async function startRig({ hosts, pages, hubNodeFlags, simulatorNodeFlags, simulatorArgs = [] }: RigOptions) {
  const postgres = await startPostgres({ durable: true });
  const hubOptions = { pages, nodeFlags: hubNodeFlags, env: { DATABASE_URL: postgres.url } };
  let hub = await startHubProcess(hubOptions);
  const { url, api, port, data } = hub;
  const { token } = await api.post("/enrolment-tokens", { expiresInSeconds: 7 * 86_400 });
  const tally = join(scratchFolder(), "tally.jsonl");
  const fleet = ["--hosts", `${hosts}`, "--gpus", `${GPUS_PER_HOST}`, "--tally", tally, ...simulatorArgs];
  const startedAt = Date.now();
  const simulator = startWarpwatch(
    ["simulate", "--hub", url, ...fleet],
    { WARPWATCH_TOKEN: token },
    simulatorNodeFlags,
  );

  async function listHosts(cursor?: string): Promise<Host[]> {
    const { items, next } = await api.get(`/hosts?limit=1000${cursor ? `&cursor=${cursor}` : ""}`);
    return next ? [...items, ...(await listHosts(next))] : items;
  }

  /** Live means online, with a sample that was taken after `since`. */
  const allLive = (since: number) =>
    until(
      `${hosts} hosts to be live`,
      async () => {
        // Listing the fleet each second would slow the return that is being timed.
        const connected = hub.running.output().split("agent connected").length - 1;
        if (connected < hosts)
          throw new Error(`${connected} have connected. The simulator said: ${simulator.output()}`);
        const listed = await listHosts();
        const live = listed.filter(({ state, sampledAt }) => state === "online" && Date.parse(`${sampledAt}`) >= since);
        if (live.length < hosts) throw new Error(`${live.length} are. The simulator said: ${simulator.output()}`);
        return live;
      },
      300,
    );

  const browsers = openBrowsers(url, (await allLive(startedAt)).slice(0, TIMED_HOSTS), pages);
  return {
    hosts,
    url,
    postgres,
    simulator,
    browsers,
    startedAt,
    listHosts,
    allLive,
    made: () => readTally(tally),
    hub: () => hub.running,
    async restartHub() {
      hub = await startHubProcess({ ...hubOptions, port, data });
    },
    async stop() {
      browsers.close();
      await hub.running.stop();
      await simulator.stop();
      await postgres.stop();
    },
  };
}
