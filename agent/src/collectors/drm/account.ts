import type { Tenant } from "../collector";
import type { Client, Engine } from "./fdinfo";
import type { DriverName } from "./listing";

/** Percent by class of engine. An idle class may be left out. */
export type Loads = Map<string, number>;

const OWN_MEMORY = /^(?:vram|local)\d*$/;
const GRAPHICS = /^(?:gfx|render|rcs)$/;
const COMPUTE = /^(?:compute|ccs)$/;
const NANOSECONDS = 1e9;
const IDLE: Loads = new Map();

/** What one client holds, and has done between its last two readings. */
export class Account {
  loads: Loads | null = null;
  bytes: number | null = null;
  type: Tenant["type"] = null;

  private readonly counters = new Map<string, Engine>();
  private client?: Client;
  private readAt = 0;

  constructor(
    private readonly driver: DriverName,
    private readonly isIntegrated: boolean,
  ) {}

  update(client: Client, now: number): void {
    // amdgpu leaves out the engines that a client has never used.
    const isCounted = client.id !== null && (client.engines.size > 0 || this.driver === "amdgpu");
    if (client === this.client) {
      // xe's text holds the GPU's clock, which measures nothing when it stands still.
      this.loads = isCounted && this.driver !== "xe" ? IDLE : null;
    } else {
      this.loads = isCounted && this.client ? this.loadsOf(client, now - this.readAt) : null;
      this.absorb(client);
    }
    this.readAt = now;
  }

  private loadsOf({ engines }: Client, seconds: number): Loads | null {
    const loads: Loads = new Map();
    for (const [name, { busy, elapsed, capacity }] of engines) {
      const before = this.counters.get(name);
      const span = elapsed === undefined ? seconds * NANOSECONDS : elapsed - (before?.elapsed ?? elapsed);
      if (span <= 0) return null;
      const worked = busy - (before?.busy ?? 0);
      if (worked > 0) loads.set(name, (100 * worked) / span / capacity);
    }
    return loads;
  }

  private absorb(client: Client): void {
    this.client = client;
    for (const [name, engine] of client.engines) {
      // A driver may report less than it did before, and then the earlier figure stands until it has caught up.
      const before = this.counters.get(name)?.busy ?? 0;
      this.counters.set(name, engine.busy < before ? { ...engine, busy: before } : engine);
      if (engine.busy > 0 && GRAPHICS.test(name)) this.type = "graphics";
      if (engine.busy > 0 && COMPUTE.test(name)) this.type ??= "compute";
    }
    let bytes = 0;
    // A GPU inside a processor works from the host's memory, so all regions count.
    for (const [region, size] of client.memory) if (this.isIntegrated || OWN_MEMORY.test(region)) bytes += size;
    this.bytes = client.memory.size > 0 ? bytes : null;
  }
}
