import { cellOf, type GpuModel, type InventoryColumn, type InventoryCount } from "@warpwatch/model";
import { naturalOrder } from "../http/paging";
import type { Row } from "./rows";

/** How many rows have each value. A list counts once for each of its items. */
export function countValues(rows: readonly Row[], column: InventoryColumn): InventoryCount[] {
  const counts = new Map<InventoryCount["value"], number>();
  for (const row of rows) {
    const cell = cellOf(column, row);
    for (const value of Array.isArray(cell) ? new Set(cell) : [cell]) counts.set(value, (counts.get(value) ?? 0) + 1);
  }
  return [...counts].map(([value, count]) => ({ value, count }));
}

export function gpuModelsOf(rows: readonly Row[]): GpuModel[] {
  const models = new Map<string, GpuModel>();
  for (const { gpu, facts, record } of rows) {
    if (!gpu) continue;
    const { name, vendor, computeCapability } = gpu;
    const driverVersion = vendor === "nvidia" ? (facts?.host.driverVersion ?? null) : null;
    const kind = { name, vendor, computeCapability, driverVersion };
    const key = JSON.stringify(kind);
    const model = models.get(key) ?? { ...kind, count: 0, sampleGpuId: gpu.id, hostNames: [] };
    models.set(key, model);
    model.count++;
    // A host's rows are adjacent.
    if (model.hostNames.at(-1) !== record.name) model.hostNames.push(record.name);
  }
  return [...models.values()].map((model) => ({ ...model, hostNames: model.hostNames.sort(naturalOrder) }));
}
