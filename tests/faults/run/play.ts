import { setTimeout as sleep } from "node:timers/promises";
import { until } from "../../support/wait";
import { deliveredSpool } from "../rig";
import type { Schedule } from "./schedule";
import type { Site } from "./site";

export type Made = Awaited<ReturnType<typeof play>>;

/** The burn is not allowed, so its result is reported at once. That of the other needs a child, and comes later. */
export const PROBES = ["burn", "bandwidth"];
const WORK = { selector: {}, probes: PROBES, share: true };
/** A run's deadline is its name, which it has even when the answer with its id is lost. */
const FIRST_DEADLINE_SECONDS = 7200;
/** A probe that its agent's end cut short holds its turn for 135 s, if the agent stays away. */
const SETTLE_SECONDS = 240;

const minuteNow = () => Math.floor(Date.now() / 60_000);

/** Starts the agents, plays a schedule, waits for calm and stops the agents. Gives the test's own record of what was made. */
export async function play({ postgres, hubs, hosts, inflict }: Site, schedule: Schedule) {
  const [{ api }] = hubs;
  const settle = (what: string, probe: () => unknown) =>
    until(what, probe, SETTLE_SECONDS).catch((error) => {
      const lastWords = [...hubs, ...hosts].map(({ lives }) => lives.at(-1)?.stderr.slice(-1500));
      throw new Error([error.message, "The hubs and agents last said:", ...lastWords].join("\n\n"), { cause: error });
    });
  await api.post("/schedules", { name: "on joining", on: "join", run: WORK });
  for (const host of hosts) host.lives.push(host.start());
  await settle("both hubs to know every GPU", async () => {
    const lists = await Promise.all(hubs.map((hub) => hub.api.get("/gpus")));
    return lists.every(({ items }) => items.length === hosts.length);
  });
  const firstMinute = minuteNow();
  const cron = await api.post("/schedules", { name: "each minute", cron: "* * * * *", run: WORK });

  const xids = new Map(hosts.map((host) => [host, [] as number[]]));
  const plantXid = (which: number, pid: number) => {
    const host = hosts[which % hosts.length] ?? hosts[0];
    const pids = xids.get(host) ?? [];
    pids.push(pid);
    host.append("dev/kmsg", `4,${pid},${pid}000000,-;NVRM: Xid (PCI:0000:00:06): 13, pid=${pid}, name=train`);
  };

  const runs: { deadlineSeconds: number; id: string | null }[] = [];
  /** Asks the hubs in turn until one answers, each time for a run of another name. */
  const askForRun = (which: number, delaySeconds: number) =>
    settle("a request for a run to be answered", async () => {
      const run: (typeof runs)[number] = { deadlineSeconds: FIRST_DEADLINE_SECONDS + runs.length, id: null };
      runs.push(run);
      const startAt = delaySeconds > 0 ? new Date(Date.now() + delaySeconds * 1000).toISOString() : undefined;
      const { api } = hubs[which++ % hubs.length] ?? hubs[0];
      run.id = (await api.post("/runs", { ...WORK, deadlineSeconds: run.deadlineSeconds, startAt })).id;
      return run.id;
    });

  const when = (at: number, act: () => unknown) => sleep(at * 1000).then(act);
  await Promise.all([
    askForRun(0, 0),
    ...schedule.faults.map((fault) => when(fault.at, () => inflict(fault))),
    ...schedule.xids.map(({ at, which }, index) => when(at, () => plantXid(which, index + 1))),
    ...schedule.runs.map(({ at, which, delaySeconds }) => when(at, () => askForRun(which, delaySeconds))),
  ]);

  await settle("the schedule to be switched off", () => api.patch(`/schedules/${cron.id}`, { enabled: false }));
  const cronTimes = minuteNow() - firstMinute;
  await settle("every run to end", async () => {
    return (await postgres.query("SELECT 1 FROM runs WHERE ended_at IS NULL")).length === 0;
  });
  await settle("every host to be online at both hubs", async () => {
    const lists = await Promise.all(hubs.map((hub) => hub.api.get("/hosts")));
    return lists.every(({ items }) => items.every(({ state }) => state === "online"));
  });
  await Promise.all(hosts.map((host) => host.samples(2)));

  const crashed = [...hubs, ...hosts].flatMap(({ lives }) => lives.filter(({ child }) => child.exitCode !== null));
  const ofHosts = hosts.map(async (host) => {
    // The agent may be stopped between a reading and its sample.
    const readingCount = host.gpu.readingCount() - 1;
    return { host, xids: xids.get(host) ?? [], readingCount, spool: await deliveredSpool(host) };
  });
  return { hosts: await Promise.all(ofHosts), runs, cronTimes, crashed };
}
