import { UserError } from "../errors";
import { limits } from "../limits";
import { labelProblem, printable } from "../text";
import type { InventoryColumn } from "./column";
import { gpuColumns } from "./gpu-columns";
import { hostColumns } from "./host-columns";

export const LABEL_COLUMN_PREFIX = "label.";

/** Every column but the labels', of which there is one for each key: `label.rack`. */
export const inventoryColumns: readonly InventoryColumn[] = [...hostColumns, ...gpuColumns];

export const defaultInventoryColumns: readonly string[] = [
  "hostName",
  "gpuIndex",
  "gpuName",
  "gpuState",
  "computeCapability",
  "memoryTotalBytes",
  "powerLimitWatts",
  "driverVersion",
  "cudaVersion",
  "kernel",
  "os",
];

const byKey = new Map(inventoryColumns.map((column) => [column.key, column]));

export function inventoryColumn(key: string): InventoryColumn | undefined {
  const label = key.slice(LABEL_COLUMN_PREFIX.length);
  if (!key.startsWith(LABEL_COLUMN_PREFIX) || labelProblem(label, "")) return byKey.get(key);
  return {
    key,
    label,
    group: "Labels",
    kind: "text",
    read: ({ record }) => (record && Object.hasOwn(record.labels, label) ? record.labels[label] : null),
  };
}

export function requireColumn(key: string): InventoryColumn {
  const column = inventoryColumn(key);
  if (column) return column;
  const name = printable(key, limits.idLength);
  const near = inventoryColumns.filter((other) => key !== "" && other.key.toLowerCase().includes(key.toLowerCase()));
  const advice = near.length > 0 ? `try ${near.map((other) => other.key).join(" or ")}` : "a label's is label.KEY";
  throw new UserError(`there is no column "${name}"; ${advice}`);
}
