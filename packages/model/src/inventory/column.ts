import type { Facts, GpuFacts } from "../schemas/facts";
import type { GpuStatus } from "../schemas/status";

/** Null is unknown; an empty list is none. */
export type InventoryValue = string | number | boolean | string[] | null;

/** A GPU in its host, or a host that has none. */
export interface InventorySubject {
  facts: Facts | null;
  gpu: GpuFacts | null;
  status?: GpuStatus;
  /** What only a hub knows of the host. */
  record?: {
    name: string;
    state: string;
    agentVersion: string | null;
    simulated: boolean;
    labels: Record<string, string>;
  };
}

export interface InventoryColumn {
  key: string;
  label: string;
  group: "Host" | "Software" | "GPU" | "Capability" | "OpenCL" | "Labels";
  /** Of the value, or of each item when `isList`. */
  kind: "text" | "version" | "number" | "boolean";
  isList?: true;
  unit?: "bytes" | "bytes/s" | "W" | "MHz" | "GFLOPS" | "bits";
  read(subject: InventorySubject): InventoryValue | undefined;
}

export const cellOf = (column: InventoryColumn, subject: InventorySubject): InventoryValue =>
  column.read(subject) ?? null;

/** A list as one line. */
export const listText = (items: readonly string[]): string => items.join("; ") || "none";
