import { pciAddress } from "../pci";

/** How long one class of engines has worked for a client. */
export interface Engine {
  /** Nanoseconds, or with `elapsed` cycles. */
  busy: number;
  /** The GPU's own clock, in the same cycles. */
  elapsed?: number;
  /** How many engines the class has. */
  capacity: number;
}

/** One opening of a DRM device, as the kernel's "DRM client usage stats" describe it. */
export interface Client {
  /** Both are null where the driver has no usage stats. */
  address: string | null;
  id: string | null;
  engines: Map<string, Engine>;
  /** Bytes by region, such as vram, local0, gtt and system0. */
  memory: Map<string, number>;
}

const UNITS: Record<string, number> = { "": 1, KiB: 2 ** 10, MiB: 2 ** 20, GiB: 2 ** 30 };
const FIGURE =
  /^drm-(engine-capacity|engine|total-cycles|cycles|total|resident|memory)-([\w-]+):[ \t]*(\d{1,20})[ \t]*([a-zA-Z]*)[ \t]*$/gm;

export function parseFdinfo(text: string): Client {
  const figures: Record<string, Map<string, number>> = {};
  for (const [, kind = "", name = "", digits, unit = ""] of text.matchAll(FIGURE)) {
    const scale = kind === "engine" ? 1 : UNITS[unit];
    figures[kind] ??= new Map();
    if (typeof scale === "number") figures[kind].set(name, Number(digits) * scale);
  }
  const { engine = [], cycles = [], total = [], memory = [], resident = [] } = figures;
  const engines = new Map<string, Engine>();
  const capacityOf = (name: string): number => figures["engine-capacity"]?.get(name) || 1;
  for (const [name, busy] of engine) engines.set(name, { busy, capacity: capacityOf(name) });
  for (const [name, busy] of cycles) {
    const elapsed = figures["total-cycles"]?.get(name);
    if (elapsed !== undefined) engines.set(name, { busy, elapsed, capacity: capacityOf(name) });
  }
  return {
    address: pciAddress(/^drm-pdev:(.*)$/m.exec(text)?.[1]),
    id: /^drm-client-id:[ \t]*(\d+)/m.exec(text)?.[1] ?? null,
    engines,
    // What is resident comes last, and so counts. `memory` is amdgpu's older word for it.
    memory: new Map([...total, ...memory, ...resident]),
  };
}
