// What summaries and browsers cost a hub: `npm run bench:cluster -- [HOSTS]`. It plays minutes on a made-up clock.
import { Mirror } from "../../packages/hub/src/cluster/mirror";
import { adoptPart, encodePart } from "../../packages/hub/src/cluster/parts";
import { Peers } from "../../packages/hub/src/cluster/peers";
import { Publisher } from "../../packages/hub/src/cluster/publisher";
import { Fleet } from "../../packages/hub/src/fleet/fleet";
import { FleetFeed } from "../../packages/hub/src/live/fleet-feed";
import { openStore } from "../../packages/store/src";
import { busyFleet } from "../support/busy-fleet";
import { cpuMilliseconds } from "../support/cost";
import { startPostgres } from "../support/postgres";
import { repositoryRoot } from "../support/processes";
import { silentLog } from "../support/shared-postgres";

const count = Number(process.argv[2] ?? 1250);
const SECONDS = 60;

let now = Date.now();
Date.now = () => now;
performance.now = () => now;

const ownMilliseconds = () => Object.values(process.cpuUsage()).reduce((sum, micros) => sum + micros / 1000, 0);

const postgres = await startPostgres();
const store = await openStore({
  databaseUrl: postgres.url,
  dataFolder: "",
  packageRoot: repositoryRoot,
  log: silentLog,
});
const { fleet, hosts, sampleAll } = busyFleet(count);

/** Does each job once a second for a minute, and prints what it cost in a second. */
async function play(jobs: Record<string, () => unknown>) {
  const costs = Object.entries(jobs).map(([name, job]) => ({ name, job, hub: 0, database: 0 }));
  for (let second = 0; second < SECONDS; second++) {
    now += 1000;
    sampleAll(Math.floor(now / 1000));
    for (const cost of costs) {
      const [database, hub] = [cpuMilliseconds([postgres.pid()]), ownMilliseconds()];
      await cost.job();
      cost.hub += ownMilliseconds() - hub;
      cost.database += cpuMilliseconds([postgres.pid()]) - database;
    }
  }
  const perSecond = (milliseconds: number) => `${(milliseconds / SECONDS).toFixed(2)} ms/s`;
  for (const { name, hub, database } of costs) {
    console.log(`${name}: hub ${perSecond(hub)}, PostgreSQL ${perSecond(database)}`);
  }
}

try {
  console.log(`${count} made-up hosts of 8 GPUs; a pulse has ${encodePart(hosts[0].summary, "pulse").length} bytes`);
  await store.prisma.host.createMany({
    data: hosts.map(({ row: { id, name } }) => ({ id, name, secretHash: id, labels: {}, declared: {} })),
  });
  const publisher = new Publisher({ store, hubId: "owner" });
  const publish = (hasPeers: boolean) => publisher.publish(hosts, { hasPeers, isWatched: () => false });
  const other = { store, hubId: "other", fleet: new Fleet() };
  const mirror = new Mirror({ ...other, peers: new Peers(other), isOwn: () => false, onRow() {} });
  await publish(true);
  await mirror.readAll();

  const watched = hosts.slice(0, 100);
  await play({
    "publishing for peers": () => publish(true),
    "mirroring, on each peer": () => mirror.readAll(),
    [`packing and unpacking ${watched.length} watched hosts' frames`]() {
      for (const { row, summary } of watched) {
        adoptPart(other.fleet, other.fleet.host(row.id), "pulse", encodePart(summary, "pulse"));
      }
    },
  });

  const feed = new FleetFeed(fleet, () => true);
  const first = JSON.stringify(feed.whole()).length;
  let bytes = 0;
  let round = 0;
  await play({
    "publishing with no peers": () => round++ % 3 === 0 && publish(false),
    "the fleet page's updates, for all browsers": () => (bytes += JSON.stringify(feed.tick().part).length),
  });
  console.log(
    `The fleet page gets ${Math.round(first / 1000)} kB at first, then ${Math.round(bytes / SECONDS / 1000)} kB/s`,
  );
} finally {
  await store.close();
  await postgres.stop();
}
