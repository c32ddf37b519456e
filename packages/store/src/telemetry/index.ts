import type pg from "pg";
import type { Log } from "../log";
import type { Context } from "./context";
import { deleteHost, purgeSeries } from "./deletion";
import { rollUpFleet } from "./fleet-rollup";
import { type Delivery, ingest, type Receipt } from "./ingest";
import type { IsOnline } from "./moves";
import { Partitions } from "./partitions";
import { rollUpHours } from "./rollup";
import { Rows } from "./rows";

/** Samples and their summaries. Times are minutes since 1970; docs/storage.md describes the tiers. */
export interface Telemetry {
  rows: Rows;
  partitions: Pick<Partitions, "expire" | "expiredBefore">;
  ingest(deliveries: readonly Delivery[], isOnline?: IsOnline): Promise<Receipt[]>;
  deleteHost(hostId: string): Promise<void>;
  /** Each of these three does a short piece of work, and says whether there was any. */
  rollUpHours(settled: number): Promise<boolean>;
  rollUpFleet(settled: number): Promise<boolean>;
  purgeSeries(): Promise<boolean>;
}

export function openTelemetry(pool: pg.Pool, log: Log): Telemetry {
  const context: Context = { pool, log, partitions: new Partitions(pool) };
  return {
    rows: new Rows(pool, log),
    partitions: context.partitions,
    ingest: (deliveries, isOnline = () => false) => ingest(context, deliveries, isOnline),
    deleteHost: (hostId) => deleteHost(context, hostId),
    rollUpHours: (settled) => rollUpHours(context, settled),
    rollUpFleet: (settled) => rollUpFleet(context, settled),
    purgeSeries: () => purgeSeries(context),
  };
}
