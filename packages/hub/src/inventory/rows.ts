import {
  cellOf,
  type FilterCondition,
  type InventoryColumn,
  type InventorySubject,
  type Labels,
  limits,
  listText,
  matcherOf,
  versionOrder,
} from "@warpwatch/model";
import { z } from "zod";
import type { Fleet, FleetHost } from "../fleet/fleet";
import { stateOf } from "../fleet/views";
import { naturalOrder } from "../http/paging";

export interface Row extends InventorySubject {
  hostId: string;
  record: NonNullable<InventorySubject["record"]>;
}

export interface Sort {
  column: InventoryColumn;
  descending: boolean;
}

const scalarSchema = z.union([z.string(), z.number(), z.boolean(), z.null()]);
type Scalar = z.infer<typeof scalarSchema>;

/** Where a row stands: the sorted value, the host's name and id, the GPU's index and id. */
export const placeSchema = z.tuple([scalarSchema, z.string(), z.string(), z.number().nullable(), z.string()]);
export type Place = z.infer<typeof placeSchema>;

function rowsOfHost(fleet: Fleet, host: FleetHost): Row[] {
  const { id: hostId, name, agentVersion, simulated, labels } = host.row;
  const { facts, status } = host.summary;
  const record = { name, state: stateOf(host), agentVersion, simulated, labels: labels as Labels };
  const gpus = fleet.gpusOf(host);
  if (gpus.length === 0) return [{ hostId, record, facts, gpu: null }];
  return gpus.map((gpu) => ({ hostId, record, facts, gpu, status: status?.gpus.find(({ id }) => id === gpu.id) }));
}

/** A row for each GPU in service, and for each host that has none. */
export function rowsOf(fleet: Fleet, filter: readonly FilterCondition[] = []): Row[] {
  return fleet
    .hostsInService()
    .flatMap((host) => rowsOfHost(fleet, host))
    .filter(matcherOf(filter));
}

function valueOrder({ kind }: InventoryColumn, a: Scalar, b: Scalar): number {
  if (a === b) return 0;
  if (a === null || b === null) return a === null ? 1 : -1;
  if (typeof a !== "string" || typeof b !== "string") return Number(a) - Number(b);
  return (kind === "version" ? versionOrder(a, b) : 0) || naturalOrder(a, b);
}

/** Unknown values come last in either direction. */
export function placeOrder({ column, descending }: Sort): (a: Place, b: Place) => number {
  return (a, b) =>
    valueOrder(column, a[0], b[0]) * (descending && a[0] !== null && b[0] !== null ? -1 : 1) ||
    naturalOrder(a[1], b[1]) ||
    naturalOrder(a[2], b[2]) ||
    (a[3] ?? Number.MAX_VALUE) - (b[3] ?? Number.MAX_VALUE) ||
    naturalOrder(a[4], b[4]);
}

export function sortRows(rows: readonly Row[], sort: Sort): { row: Row; place: Place }[] {
  const order = placeOrder(sort);
  const placeOf = (row: Row): Place => {
    const cell = cellOf(sort.column, row);
    // A place has to fit a cursor.
    const value = Array.isArray(cell) ? listText(cell).slice(0, limits.textLength) : cell;
    return [value, row.record.name, row.hostId, row.gpu?.index ?? null, row.gpu?.id ?? ""];
  };
  return rows.map((row) => ({ row, place: placeOf(row) })).sort((a, b) => order(a.place, b.place));
}
