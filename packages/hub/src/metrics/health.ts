import { monitorEventLoopDelay } from "node:perf_hooks";
import { setTimeout as sleep } from "node:timers/promises";
import { VERSION } from "@warpwatch/model";
import type { Family, Subject } from "@warpwatch/prometheus";
import type { Backlog, Outbox } from "../notifications/outbox";

/** Well inside Prometheus's default of 10 s for a whole scrape. */
const DATABASE_DEADLINE_MS = 2000;
const DELAY = { resolutionMs: 50, windowMs: 60_000 };

export interface HubHealth extends Subject {
  agents: number;
  samples: number;
  /** Null when the database does not answer. */
  backlogs: Backlog[] | null;
}

/** Null when the database has not answered in time. */
export async function readBacklogs(outbox: Pick<Outbox, "backlogs">): Promise<Backlog[] | null> {
  const read = outbox.backlogs().then(
    (byChannel) => [...byChannel.values()],
    () => null,
  );
  return Promise.race([read, sleep(DATABASE_DEADLINE_MS, null, { ref: false })]);
}

const delays = monitorEventLoopDelay({ resolution: DELAY.resolutionMs });
let delaysSince = 0;

/** Watched only from the first call on, since watching wakes an idle hub. All callers share one window. */
export function longestDelaySeconds(): number | null {
  delays.enable();
  const longest = delays.count === 0 ? null : Math.max(0, Math.round(delays.max / 1e6) - DELAY.resolutionMs) / 1000;
  if (performance.now() - delaysSince >= DELAY.windowMs) {
    delays.reset();
    delaysSince = performance.now();
  }
  return longest;
}

function cpuSeconds(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1e6;
}

export const hubFamilies: Family<HubHealth>[] = [
  { name: "warpwatch_hub_info", help: "1, with the hub's `version`.", read: () => [[{ version: VERSION }, 1]] },
  { name: "warpwatch_hub_agents", help: "Agents connected to this hub.", read: ({ agents }) => agents },
  {
    name: "warpwatch_hub_samples_total",
    type: "counter",
    help: "Live samples taken in from those agents: one for each host and each GPU, each second.",
    read: ({ samples }) => samples,
  },
  {
    name: "warpwatch_hub_database_up",
    help: "1 if the database answered this scrape within 2 s, else 0.",
    read: ({ backlogs }) => backlogs !== null,
  },
  {
    name: "warpwatch_hub_outbox_messages",
    help: "Notifications that wait to be delivered.",
    read: ({ backlogs }) => backlogs?.reduce((sum, { waiting }) => sum + waiting, 0),
  },
  {
    name: "warpwatch_hub_cpu_seconds_total",
    type: "counter",
    help: "The hub's CPU time, without the database's.",
    read: cpuSeconds,
  },
  {
    name: "warpwatch_hub_resident_memory_bytes",
    help: "The hub's resident memory, without the database's.",
    read: () => process.memoryUsage.rss(),
  },
  {
    name: "warpwatch_hub_start_time_seconds",
    help: "When the hub started, since 1970.",
    read: () => Math.floor(performance.timeOrigin / 1000),
  },
  {
    name: "warpwatch_hub_event_loop_delay_seconds",
    help: "The longest that the hub's event loop was held up, in a window that starts anew about each minute.",
    read: longestDelaySeconds,
  },
];
