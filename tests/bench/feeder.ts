import { once } from "node:events";
import { type AddressInfo, createServer, type Socket } from "node:net";
import { rowsOf } from "@warpwatch/agent/reporter";
import { Verdicts } from "@warpwatch/agent/verdicts";
import { fromStored, gpuMetrics, hostMetrics, type Metric, type Row } from "@warpwatch/model";
import { uniformFleet } from "../../packages/simulator/src/fleet";
import { MadeUpHost } from "../../packages/simulator/src/made-up-host";
import { GPUS_PER_HOST } from "./options";

/** `warpwatch simulate`'s own default. */
const SEED = 1;
/** A verdict follows from the seconds before it, so those that no scrape asked for are judged too. */
const MOST_SKIPPED_SECONDS = 10;
const NUMBER_BYTES = 24;

interface Line {
  /** All that stands between the number before and this one. */
  lead: Buffer;
  metric: Metric;
  series: number;
  column: number;
}

/** One host's values, as dcgm-exporter would lay them out. */
class Target {
  private readonly verdicts = new Verdicts();
  private readonly lines: Line[];
  private readonly mostBytes: number;
  private second = Number.NEGATIVE_INFINITY;
  private rows: (Row | null)[] = [];

  constructor(private readonly host: MadeUpHost) {
    const { facts, plan } = host;
    const labels = facts.gpus.map(
      ({ id, index, name, pciAddress }) =>
        `gpu="${index}",UUID="${id}",pci_bus_id="${pciAddress}",device="nvidia${index}",modelName="${name}",Hostname="${plan.name}",DCGM_FI_DRIVER_VERSION="${facts.host.driverVersion}"`,
    );
    const rows = this.rowsAt(0);
    const linesOf = (metrics: readonly Metric[], labelSets: string[], firstSeries: number): Line[] =>
      metrics.flatMap((metric, column) => {
        const name = metric.prometheusName;
        const head = `# HELP ${name} ${metric.label}.\n# TYPE ${name} gauge\n`;
        if (rows[firstSeries]?.[column] === null) return [];
        return labelSets.map((set, at) => ({
          lead: Buffer.from(`${at === 0 ? head : ""}${name}{${set}} `),
          metric,
          series: firstSeries + at,
          column,
        }));
      });
    this.lines = [...linesOf(gpuMetrics, labels, 1), ...linesOf(hostMetrics, [`Hostname="${plan.name}"`], 0)];
    this.mostBytes = this.lines.reduce((bytes, { lead }) => bytes + lead.length + NUMBER_BYTES, 0);
  }

  textAt(second: number): Buffer {
    const rows = this.rowsAt(second);
    const text = Buffer.allocUnsafe(this.mostBytes);
    let end = 0;
    for (const { lead, metric, series, column } of this.lines) {
      text.set(lead, end);
      end += lead.length;
      const number = `${fromStored(rows[series]?.[column] ?? Number.NaN, metric.scale)}`;
      for (let at = 0; at < number.length; at++) text[end++] = number.charCodeAt(at);
      text[end++] = 0x0a;
    }
    return text.subarray(0, end);
  }

  private rowsAt(second: number): (Row | null)[] {
    if (second - this.second > MOST_SKIPPED_SECONDS) this.second = second - 1;
    while (this.second < second) {
      const { facts, status, sample } = this.host.observe(++this.second);
      const { host, gpus } = rowsOf(facts, sample);
      this.verdicts.mark(facts, status, gpus);
      this.rows = [host, ...gpus.map(([, row]) => row)];
    }
    return this.rows;
  }
}

/** Serves each simulated host's values of this second at `/NAME`. It speaks only what scrapers need, to stay cheap. */
export async function startFeeder(hosts: number) {
  const plans = uniformFleet(hosts, GPUS_PER_HOST);
  const targets = new Map(plans.map((plan) => [plan.name, new Target(new MadeUpHost(plan, SEED, 0))]));
  const sockets = new Set<Socket>();
  const server = createServer({ noDelay: true }, (socket) => {
    sockets.add(socket);
    let request = "";
    socket.on("close", () => sockets.delete(socket)).on("error", () => {});
    socket.on("data", (chunk) => {
      request += chunk.toString("latin1");
      if (!request.endsWith("\r\n\r\n")) return;
      const text = targets
        .get(request.slice("GET /".length, request.indexOf(" HTTP")))
        ?.textAt(Math.floor(Date.now() / 1000));
      request = "";
      if (!text) return void socket.end("HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n");
      socket.cork();
      socket.write(
        `HTTP/1.1 200 OK\r\nContent-Type: text/plain; version=0.0.4\r\nContent-Length: ${text.length}\r\n\r\n`,
      );
      socket.write(text);
      socket.uncork();
    });
  });
  await once(server.listen({ port: 0, host: "127.0.0.1", backlog: 4096 }), "listening");
  return {
    address: `127.0.0.1:${(server.address() as AddressInfo).port}`,
    names: [...targets.keys()],
    stop() {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}
