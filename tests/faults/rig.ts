import { randomUUID } from "node:crypto";
import { appendFileSync, cpSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Notices } from "@warpwatch/agent/notices";
import { Spool, SpoolFolder } from "@warpwatch/agent/spool";
import { type FleetEvent, gpuMetrics, type History, type Host, type MetricName } from "@warpwatch/model";
import { expect } from "vitest";
import { h200, h200Second, h200Trace, machineWith, type StandInGpu, standIn } from "../stand-in";
import { type HubOptions, startHubProcess } from "../support/hub-process";
import { type Running, scratchFolder, startWarpwatch } from "../support/processes";
import { batchesOf, valuesIn } from "../support/spool";
import { withQuickDatabase } from "../support/stores";
import { until } from "../support/wait";

export const nowSecond = () => Math.floor(Date.now() / 1000);
const iso = (second: number) => new Date(second * 1000).toISOString();

export type Hub = Awaited<ReturnType<typeof startHub>>;
export type TestHost = ReturnType<typeof hostOf>;

/** A hub process that keeps its address and data through restarts. Give it `data` for the embedded database. */
export async function startHub(given: HubOptions = {}) {
  const options = given.data || given.env?.DATABASE_URL ? given : await withQuickDatabase(given);
  const first = await startHubProcess(options);
  const { token } = await first.api.post("/enrolment-tokens", { expiresInSeconds: 3 * 365 * 86_400 });
  const hub = {
    ...first,
    token: token as string,
    kill: () => hub.running.stop("SIGKILL"),
    async start() {
      hub.running = (await startHubProcess({ ...options, port: hub.port, data: hub.data })).running;
    },
    hosts: async (): Promise<Host[]> => (await hub.api.get("/hosts")).items,
  };
  return hub;
}

export interface HostOptions {
  name?: string;
  /** Where the agent finds the hub, when that is not the hub's own address. */
  url?: string;
  state?: string;
  machineId?: string;
  boardId?: string;
  gpuId?: string;
  /** By default the GPU plays the H200's trace. */
  gpu?: StandInGpu;
  env?: Record<string, string>;
}

/** A machine with one stand-in GPU, whose agent is a real process. */
export function hostOf(hub: Pick<Hub, "api" | "url" | "token" | "hosts">, options: HostOptions = {}) {
  const { name = `host-${randomUUID().slice(0, 8)}`, state = scratchFolder(), gpuId = `GPU-${randomUUID()}` } = options;
  const { machineId = randomUUID(), boardId = randomUUID() } = options;
  const root = scratchFolder();
  const write = (path: string, text: string) => {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), `${text}\n`);
  };
  const boot = () => write("proc/sys/kernel/random/boot_id", randomUUID());
  boot();
  write("etc/machine-id", machineId);
  write("etc/hostname", name);
  write("sys/class/dmi/id/product_uuid", boardId);
  const gpu = standIn(machineWith(h200({ uuid: gpuId, ...(options.gpu ?? { trace: h200Trace.map(h200Second) }) })));

  const host = {
    identity: { name, state, gpuId, machineId, boardId },
    gpu,
    write,
    append: (path: string, line: string) => appendFileSync(join(root, path), `${line}\n`),
    agent: undefined as unknown as Running,
    /** It takes time, as a real one does: after an instant one, two boots could sample the same second. */
    reboot: () => sleep(2000).then(boot),
    start(args = ["--token", hub.token]) {
      const where = ["--hub", options.url ?? hub.url, "--state", state, "--root", root];
      host.agent = startWarpwatch(["agent", ...where, ...args], { ...gpu.env, ...options.env });
      return host.agent;
    },
    record: async () => (await hub.hosts()).find((record) => record.name === name),
    events: async (): Promise<FleetEvent[]> =>
      (await hub.api.get(`/hosts/${(await host.record())?.id}/events?from=${iso(nowSecond() - 3600)}`)).items,
    spoolPath: () => join(state, "machines", readdirSync(join(state, "machines"))[0] ?? "", "spool"),

    /** What the API has of the GPU, as [second, value]. */
    async stored(from = nowSecond() - 900, to = nowSecond() + 5, metric: MetricName = "powerWatts") {
      const query = `metrics=${metric}&from=${iso(from)}&to=${iso(to)}&stepSeconds=1`;
      const { traces }: History = await hub.api.get(`/gpus/${gpuId}/history?${query}`);
      return traces.flatMap(({ unixSeconds, mean }) => unixSeconds.map((second, index) => [second, mean[index]]));
    },
    /** Waits until the API has `count` samples from a second on, which is by default the next. */
    reports: (count = 3, from = nowSecond() + 1) =>
      until(`${count} samples of ${name} from ${from}`, async () => (await host.stored(from)).length >= count),
    /** Every batch of the spool, read from a copy. */
    spooled: () =>
      until("a copy of the spool", async () => {
        const copy = scratchFolder();
        cpSync(host.spoolPath(), copy, { recursive: true });
        const spool = new Spool({ folder: new SpoolFolder(copy, 2 ** 30), phase: 0, notices: new Notices(() => {}) });
        await spool.close();
        return batchesOf(spool);
      }),
    /** Waits until the agent has spooled this many more samples. */
    async samples(count: number) {
      const taken = async () => (await host.spooled()).reduce((sum, { seconds }) => sum + seconds, 0);
      const before = await taken();
      await until(`${count} more samples`, async () => (await taken()) >= before + count, 60 + count);
    },
  };
  return host;
}

/** Starts a host's agent, and waits for its first samples. */
export async function reportingHost(hub: Hub, options: HostOptions = {}) {
  const host = hostOf(hub, options);
  host.start();
  await host.reports();
  return host;
}

/** Stops a host's agent once the hub has acknowledged what it has spooled so far, and gives those batches. */
export async function deliveredSpool(host: TestHost) {
  expect(await host.agent.stop()).toBe(0);
  const batches = await host.spooled();
  const acknowledged = () => new SpoolFolder(host.spoolPath(), 2 ** 30).header?.acknowledged ?? 0;
  await until("the hub to acknowledge the spool", async () => {
    if (acknowledged() >= (batches.at(-1)?.position ?? 0)) return true;
    // On a busy machine the flush of a stopping agent may miss its deadline. Then the next run delivers.
    await host.start([]).printed(/Reporting to/);
    await host.agent.stop();
  });
  return batches;
}

/**
 * Stops the agents and checks that the database holds exactly what they spooled, every metric and second.
 * The hub is killed and started first, so that its live window cannot stand in for the database.
 */
export async function expectSpoolsStored(hub: Hub, ...hosts: TestHost[]) {
  const spools = await Promise.all(hosts.map(async (host) => ({ host, batches: await deliveredSpool(host) })));
  await hub.kill();
  await hub.start();
  for (const { host, batches } of spools) {
    const seconds = valuesIn(batches, host.identity.gpuId, "powerWatts").map(([second]) => second);
    expect(seconds.length).toBeGreaterThan(3);
    for (const { name } of gpuMetrics) {
      const spooled = [...new Map(valuesIn(batches, host.identity.gpuId, name))];
      expect(await host.stored(nowSecond() - 900, Math.max(...seconds) + 1, name), name).toEqual(spooled);
    }
    expect((await host.record())?.refusedCount).toBe(0);
  }
}

/** The most seconds in a row that have no sample. */
export const longestGap = (samples: (number | undefined)[][]) =>
  Math.max(0, ...samples.slice(1).map(([second = 0], index) => second - (samples[index]?.[0] ?? 0) - 1));
