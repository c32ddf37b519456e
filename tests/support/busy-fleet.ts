import { randomUUID } from "node:crypto";
import { flagOfVerdict, gpuMetrics } from "@warpwatch/model";
import { rowsOf } from "../../agent/src/reporter/rows";
import { Fleet } from "../../packages/hub/src/fleet/fleet";
import { addSecond } from "../../packages/hub/src/load/damping";
import { uniformFleet } from "../../packages/simulator/src/fleet";
import { MadeUpHost } from "../../packages/simulator/src/made-up-host";

const VERDICT_COLUMN = gpuMetrics.findIndex(({ name }) => name === "verdictFlags");

/** A hub's fleet of made-up hosts with 8 GPUs each, filled with no sockets. */
export function busyFleet(count: number) {
  const fleet = new Fleet();
  const madeUp = uniformFleet(count, 8).map((plan) => new MadeUpHost(plan, 1, 0));
  const hosts = madeUp.map(({ plan: { name, labels } }) =>
    fleet.setRow({ id: randomUUID(), name, labels, simulated: true, enrolmentTokenId: randomUUID(), retiredAt: null }),
  );
  const start = Math.floor(Date.now() / 1000);
  function sampleAll(second = start) {
    hosts.forEach((host, index) => {
      const { facts, status, sample } = madeUp[index].observe(second);
      if (!host.online) fleet.setOnline(host, true);
      if (facts !== host.summary.facts) fleet.setFacts(host, facts);
      if (status !== host.summary.status) fleet.setStatus(host, status);
      const rows = rowsOf(facts, sample);
      const gpus = new Map(rows.gpus.map(([id, row]) => [id, row.with(VERDICT_COLUMN, flagOfVerdict("busy"))]));
      addSecond(host.summary.loads, second, gpus);
      host.summary.lastSeenAt = Date.now();
      fleet.setSample(host, { second, host: rows.host, gpus });
    });
  }
  sampleAll();
  return { fleet, hosts, sampleAll };
}
