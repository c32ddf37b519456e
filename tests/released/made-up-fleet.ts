import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Inbox } from "../notify/stand-ins";
import { ended, hostOn } from "../runs/rig";
import { blockAt, HOUR, uploaded } from "../support/history";
import { gpuId } from "../support/hosts";
import { nowSecond, type TestHub } from "../support/hub";
import { repositoryRoot } from "../support/processes";
import { madeUpResult } from "../support/results";
import { usageEvent } from "../support/usage";
import { until } from "../support/wait";

const iso = (second: number) => new Date(second * 1000).toISOString();
const reason = "made up";

/** Fills a hub through its API and sockets, and states what the API must then answer, by path. */
export async function makeUpFleet(hub: TestHub, { kind, settings }: Inbox) {
  const { api, store } = hub;
  const channel = await api.post("/channels", { name: "made-up channel", kind, settings });
  // Its messages wait, and no later test sends them to an address that is long gone.
  await store.prisma.channel.update({ where: { id: channel.id }, data: { notBefore: new Date("2999-01-01") } });
  await api.post("/rules/apply", { text: readFileSync(join(repositoryRoot, "docs/rules.example.yaml"), "utf8") });
  await api.put("/usage/rates", { currency: "EUR", rates: [{ model: "Test GPU", perGpuHour: 3 }] });
  await api.post("/wall-links", { name: "made-up wall" });
  await api.post("/silences", { labels: { rack: "none" }, reason, durationSeconds: 86_400 });

  const gpu = gpuId(1);
  const hello = { name: "made-up-1", labels: { rack: "a1" } };
  const host = await hostOn(hub, { gpus: [{ facts: { id: gpu }, health: { remapFailed: true } }], hello });
  const { socket, hostId } = host.agent;
  host.alter = () => [madeUpResult(4200, { gpuId: gpu })];
  const run = { hosts: [hello.name], probes: ["bandwidth"] };
  const { id: runId } = await ended(hub, (await api.post("/runs", run)).id);
  await api.post("/schedules", { name: "made-up schedule", cron: "0 3 29 2 *", timeZone: "Asia/Tokyo", run });
  socket.emit("status", host.status);
  await until("a message about the alert", () => store.prisma.delivery.count(), 180);
  await api.put(`/hosts/${hostId}/maintenance`, { reason });

  const hour = Math.floor(nowSecond() / HOUR) * HOUR - 2 * HOUR;
  const job = { pid: 42, user: "made-up-user", command: "python train.py" };
  const xid = { sequence: 1000, second: hour, kind: "xid", gpuId: gpu, data: { xid: 13 } };
  await socket.emitWithAck("upload", {
    blocks: [uploaded(gpu, blockAt(hour, { utilizationPercent: [10, 20, null, 60] }))],
    events: [xid, ...[300, 600, 900].map((to) => usageEvent(gpu, hour + to, "busy", job))],
    through: 1,
  });
  const history = (of: string, stepSeconds: number) =>
    `${of}/history?metrics=utilizationPercent&from=${iso(hour)}&to=${iso(hour + HOUR)}&stepSeconds=${stepSeconds}`;
  await until("the rollups", async () => {
    const rows = await store.prisma.$queryRaw<unknown[]>`SELECT 1 FROM telemetry.hours WHERE minute = ${hour / 60}`;
    return rows.length === 2;
  });
  host.vanish();

  const summary = { traces: [{ unixSeconds: [hour], min: [10], mean: [30], max: [60] }] };
  const hourRange = `from=${iso(hour)}&to=${iso(hour + HOUR)}`;
  return {
    [`/hosts/${hostId}`]: { ...hello, gpus: [{ id: gpu, name: "NVIDIA H200" }] },
    [history(`/gpus/${gpu}`, 1)]: { traces: [{ unixSeconds: [hour, hour + 1, hour + 3], mean: [10, 20, 60] }] },
    [history(`/gpus/${gpu}`, 60)]: summary,
    [history(`/gpus/${gpu}`, HOUR)]: summary,
    [history("/fleet", 60)]: { traces: [{ unixSeconds: [hour], mean: [30] }] },
    [`/hosts/${hostId}/events?${hourRange}`]: { items: [{ kind: "xid", data: { xid: 13 } }] },
    [`/jobs?hostId=${hostId}&${hourRange}`]: { items: [{ user: job.user, workingGpuSeconds: 900, energyKwh: 0.09 }] },
    [`/alerts?hostId=${hostId}&check=memory-errors`]: { items: [{ state: "firing", gpuId: gpu }] },
    [`/runs/${runId}`]: {
      state: "done",
      results: [{ probe: "bandwidth", measurements: [{ value: 4200 }, { value: 1 }] }],
    },
    "/schedules": { items: [{ name: "made-up schedule", timeZone: "Asia/Tokyo" }] },
    "/channels": { items: [{ name: "made-up channel", kind }] },
    "/usage/rates": { currency: "EUR", rates: [{ model: "Test GPU", perGpuHour: 3 }] },
    "/wall-links": { items: [{ name: "made-up wall" }] },
    "/silences": { items: [{ reason }] },
    "/maintenance": { items: [{ reason }] },
    "/rules/export": { text: (await api.get("/rules/export")).text },
  };
}
