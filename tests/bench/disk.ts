import { sum } from "../support/cost";
import { queryAt } from "../support/postgres";
import type { Figure } from "./figures";
import { aside } from "./report";
import type { WholeHours } from "./whole-hours";

export const SECONDS_TABLE = "telemetry.seconds";
export const ROLLUP_TABLES = ["telemetry.minutes", "telemetry.hours"];
/** These grow with the fleet and not with time. Any other table counts. */
const FIXED_TABLES = ["hosts", "host_summaries", "series", "spool_cursors", "telemetry.stale_hours"];
const MOST_RATIO = 0.5;

/** With partitions, indexes, TOAST and dead rows. */
export async function tableBytes(url: string): Promise<Map<string, number>> {
  const rows = await queryAt(
    url,
    `SELECT coalesce(pg_partition_root(c.oid), c.oid::regclass)::text AS name, sum(pg_total_relation_size(c.oid)) AS bytes
     FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
     WHERE relkind = 'r' AND nspname NOT IN ('pg_catalog', 'information_schema') GROUP BY 1 ORDER BY 2 DESC`,
  );
  return new Map(rows.map(({ name, bytes }) => [name, Number(bytes)]));
}

/** The database of the fleet that really ran. */
export interface LiveDisk {
  bytes: Map<string, number>;
  values: number;
}

const shown = (bytes: number) => bytes.toFixed(3);

export function wholeHoursFigure(hours: WholeHours): Figure {
  const ours = `seconds ${shown(hours.seconds)} and rollups ${shown(hours.rollups)}`;
  const theirs = `Prometheus ${shown(hours.prometheus)}; VictoriaMetrics ${shown(hours.victoriaMetrics)}`;
  return aside(`Bytes a value in two whole hours of ${hours.gpus} GPUs`, `${ours}; ${theirs}`);
}

/** The seconds tier is measured in both runs, and the dearer counts. */
export function diskFigures(hours: WholeHours, { bytes, values }: LiveDisk): Figure[] {
  const others = [...bytes].filter(([name]) => ![SECONDS_TABLE, ...ROLLUP_TABLES, ...FIXED_TABLES].includes(name));
  const rest = sum(others.map(([, size]) => size)) / values;
  const liveSeconds = (bytes.get(SECONDS_TABLE) ?? Number.NaN) / values;
  const seconds = Math.max(liveSeconds, hours.seconds);
  const ours = seconds + hours.rollups + rest;
  const against = (theirs: number) => `${(ours / theirs).toFixed(2)}x (${shown(ours)} against ${shown(theirs)} bytes)`;
  const largest = others.slice(0, 5).map(([name, size]) => `${name} ${shown(size / values)}`);
  const fixed = sum(FIXED_TABLES.map((name) => bytes.get(name) ?? 0));
  return [
    {
      measure: "Disk a value, with indexes, rollups, events and usage, against Prometheus's chunks",
      measured: against(hours.prometheus),
      target: `at most ${MOST_RATIO}x`,
      met: ours <= MOST_RATIO * hours.prometheus,
    },
    aside("The same against VictoriaMetrics's data", against(hours.victoriaMetrics)),
    aside(
      "Bytes a value in the fleet's own database",
      `seconds ${shown(liveSeconds)}; other tables ${shown(rest)} (${largest.join(", ")}); not counted, ${(fixed / 2 ** 20).toFixed(1)} MiB in all that describe the hosts`,
    ),
  ];
}
