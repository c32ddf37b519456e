import type { Alert, Labels } from "@warpwatch/model";
import {
  dcgmFamilies,
  dcgmSubjects,
  EnergyMeter,
  findingLabels,
  type GpuSubject,
  gpuFamilies,
  gpuSubjects,
  type HostSubject,
  hostFamilies,
  hostSubject,
  type KnownHost,
  render,
} from "@warpwatch/prometheus";
import type { FleetHost } from "../fleet/fleet";
import { fleetLoadOf, loadAveragesOf } from "../load/views";
import type { Services } from "../services";
import {
  alertFamilies,
  fleetFamilies,
  type GpuOnHub,
  gpuOnHubFamilies,
  type HostOnHub,
  hostOnHubFamilies,
} from "./fleet-families";
import { hubFamilies, readBacklogs } from "./health";

type Parts = Pick<Services, "fleet" | "agents" | "alerts" | "results" | "notifications" | "status">;

const HOSTS_PER_TURN = 50;

const identityOf = ({ row: { name, simulated } }: FleetHost): Pick<KnownHost, "instance" | "simulated"> => ({
  instance: name,
  simulated,
});

/** The fleet and the hub as Prometheus's text. docs/prometheus.md has the rules. */
export class Exporter {
  private readonly meters = new WeakMap<FleetHost, EnergyMeter>();

  constructor(private readonly parts: Parts) {
    parts.fleet.on("sampled", (host) => this.meter(host));
    parts.fleet.on("changed", (host) => this.meters.get(host)?.keepOnly(host.summary.facts?.gpus ?? []));
  }

  /** An empty piece only lets other work have its turn. */
  async *pieces(): AsyncGenerator<string> {
    const { fleet, agents, alerts, notifications, status } = this.parts;
    const backlogs = readBacklogs(notifications.outbox);
    yield* this.hostsAndGpus();
    const open = alerts.open();
    const labelled = new Map(open.map((alert) => [this.labelsOf(alert), alert]));
    yield* render(
      alertFamilies,
      [...labelled].map(([labels, alert]) => ({ labels, alert })),
    );
    yield* render(fleetFamilies, [{ labels: "", load: fleetLoadOf(fleet), alerts: open }]);
    yield* render(hubFamilies, [
      { labels: "", agents: agents.count, samples: status.samples.total, backlogs: await backlogs },
    ]);
  }

  private *hostsAndGpus(): Generator<string> {
    const { fleet, results } = this.parts;
    // By name, since the record of a host that another hub has retired may lag behind that of its namesake.
    const hosts = new Map<string, HostSubject & HostOnHub>();
    const gpus: (GpuSubject & GpuOnHub)[] = [];
    const nvidia: GpuSubject[] = [];
    for (const host of fleet.hostsInService()) {
      if (hosts.has(host.row.name)) continue;
      const subject = hostSubject(this.knownOf(host), Date.now() / 1000);
      hosts.set(host.row.name, {
        ...subject,
        loadAverages: () => loadAveragesOf(host, subject.known.gpus),
        isInMaintenance: host.standing.maintenance !== null,
        refusedCount: host.row.refusedCount,
      });
      const own = gpuSubjects(subject);
      nvidia.push(...dcgmSubjects(own));
      for (const gpu of own) {
        const { facts } = gpu;
        gpus.push({
          ...gpu,
          loadAverages: () => loadAveragesOf(host, [facts]),
          results: results.standings.of(facts.id),
        });
      }
      if (hosts.size % HOSTS_PER_TURN === 0) yield "";
    }
    yield* render(dcgmFamilies, nvidia);
    yield* render<GpuSubject & GpuOnHub>([...gpuFamilies, ...gpuOnHubFamilies], gpus);
    yield* render<HostSubject & HostOnHub>([...hostFamilies, ...hostOnHubFamilies], [...hosts.values()]);
  }

  private knownOf(host: FleetHost): KnownHost {
    const { fleet } = this.parts;
    const { row, online, summary } = host;
    return {
      ...identityOf(host),
      name: row.name,
      labels: row.labels as Labels,
      agentVersion: row.agentVersion,
      online,
      facts: summary.facts,
      status: summary.status,
      sample: summary.sample,
      // A GPU that two hosts report must not count twice in a sum.
      gpus: fleet.gpusOf(host).filter(({ id }) => fleet.gpu(id)?.host === host),
      energy: this.meters.get(host),
    };
  }

  private labelsOf(alert: Alert): string {
    const host = this.parts.fleet.host(alert.hostId ?? "");
    return findingLabels(alert, host ? identityOf(host) : null, alert.gpuIndex);
  }

  private meter(host: FleetHost): void {
    const { sample } = host.summary;
    if (!sample) return;
    const meter = this.meters.get(host) ?? new EnergyMeter();
    meter.add(sample.second, sample.gpus);
    this.meters.set(host, meter);
  }
}
