import { z } from "zod";
import { gpuFactsSchema } from "./facts";

const scalarSchema = z.union([z.string(), z.number(), z.boolean(), z.null()]);

/** A GPU, or a host that has none. */
export const inventoryRowSchema = z.object({
  hostId: z.string(),
  gpuId: z.string().nullable(),
  /** By the columns' keys. */
  values: z.record(z.string(), z.union([scalarSchema, z.array(z.string())])),
});
export type InventoryRow = z.infer<typeof inventoryRowSchema>;

/** `GET /inventory?filter=&columns=a,b&sort=-a`, where `columns=*` is all of them. */
export const inventoryPageSchema = z.object({
  items: z.array(inventoryRowSchema),
  next: z.string().nullable(),
  /** The rows that meet the filter on all pages, and the hosts that they are in. */
  total: z.int(),
  hostCount: z.int(),
  /** The keys of the label columns that this fleet has, such as label.rack. */
  labelColumns: z.array(z.string()),
});
export type InventoryPage = z.infer<typeof inventoryPageSchema>;

/** An item of `GET /inventory/values?column=&filter=`: a value, or an item of a list, and the rows that have it. */
export const inventoryCountSchema = z.object({ value: scalarSchema, count: z.int() });
export type InventoryCount = z.infer<typeof inventoryCountSchema>;

/** An item of `GET /gpu-models`: the GPUs that agree in the first four fields. */
export const gpuModelSchema = z.object({
  name: z.string(),
  vendor: gpuFactsSchema.shape.vendor,
  computeCapability: z.string().nullable(),
  /** NVIDIA's. Null for other vendors. */
  driverVersion: z.string().nullable(),
  count: z.int(),
  sampleGpuId: z.string(),
  hostNames: z.array(z.string()),
});
export type GpuModel = z.infer<typeof gpuModelSchema>;
