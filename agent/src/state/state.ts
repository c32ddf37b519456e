import { createHash, randomBytes } from "node:crypto";
import { mkdirSync, openSync, readdirSync, rmSync } from "node:fs";
import { homedir } from "node:os";
import { isAbsolute, join } from "node:path";
import { type GpuFacts, messageOf, UserError } from "@warpwatch/model";
import { loadAddon } from "../addon";
import type { HealthMemory } from "../collectors/health";
import type { KnownDrivers } from "../collectors/sampler";
import { atomicSaver, PRIVATE_FILE, PRIVATE_FOLDER, readObject } from "../files";
import type { GpuStates } from "../reporter";
import { AGREEMENT_NEEDED, agreement, type Machine } from "./machine";

const STATE_VERSION = 1;
const FILE = "agent.json";

export interface Saved {
  version: number;
  /** As the hub last welcomed it. Every format keeps this field, so that any release can find its own folder. */
  machine: Machine;
  secret: string;
  /** Null until a hub has welcomed this secret. */
  hostId: string | null;
  knownGpus: GpuFacts[];
  knownDrivers?: KnownDrivers;
  gpuStates: GpuStates;
  /** With the boot that its standing errors are from. */
  health?: HealthMemory & { bootId: string };
}

export function defaultStateFolder(): string {
  const base = process.env.XDG_STATE_HOME;
  return join(base && isAbsolute(base) ? base : join(homedir(), ".local/state"), "warpwatch");
}

const newState = (machine: Machine): Saved => ({
  version: STATE_VERSION,
  machine,
  secret: randomBytes(32).toString("base64url"),
  hostId: null,
  knownGpus: [],
  gpuStates: {},
});

/** This machine's part of a state folder, which others may share. It is locked until the process ends. */
export class AgentState {
  readonly spoolPath: string;
  readonly runsPath: string;
  private readonly saveFile: (value: object) => Promise<void>;
  private saving: Promise<void> = Promise.resolve();

  private constructor(
    folder: string,
    /** Stable for this machine. */
    readonly key: string,
    public saved: Saved,
  ) {
    this.spoolPath = join(folder, "spool");
    this.runsPath = join(folder, "runs.json");
    this.saveFile = atomicSaver(join(folder, FILE));
  }

  static async open(stateFolder: string, machine: Machine): Promise<AgentState> {
    const machines = join(stateFolder, "machines");
    try {
      mkdirSync(machines, { recursive: true, mode: PRIVATE_FOLDER });
      const key = findKey(machines, machine) ?? newKey(machine);
      const folder = join(machines, key);
      mkdirSync(folder, { recursive: true, mode: PRIVATE_FOLDER });
      const found = readSaved(folder);
      if (found && found.version > STATE_VERSION) {
        throw new UserError(
          `The state in ${folder} has format ${found.version}, from a newer Warpwatch. Upgrade the agent, or choose another --state.`,
        );
      }
      if (!loadAddon().tryLock(openSync(join(folder, "lock"), "a", PRIVATE_FILE))) {
        throw new UserError(
          `Another agent on this machine is using ${stateFolder}. Stop it, or choose another --state.`,
        );
      }
      const state = new AgentState(folder, key, found ?? newState(machine));
      // The secret is on the disk before any hub hears it, so that an interrupted enrolment can be repeated.
      if (!found) await state.saveFile(state.saved);
      return state;
    } catch (error) {
      if (error instanceof UserError) throw error;
      throw new UserError(`Cannot keep state in ${stateFolder} (${messageOf(error)}). Choose another with --state.`);
    }
  }

  /** Resolves once this change, and every earlier one, is on the disk. */
  update(change: Partial<Saved>): Promise<void> {
    const saved = { ...this.saved, ...change };
    if (JSON.stringify(saved) !== JSON.stringify(this.saved)) this.saving = this.saveFile(saved);
    this.saved = saved;
    return this.saving;
  }

  /** For a clone: gives up the secret and the spool, which are the original's. */
  startAfresh(machine: Machine): Promise<void> {
    rmSync(this.spoolPath, { recursive: true, force: true });
    return this.update(newState(machine));
  }
}

const newKey = (machine: Machine): string =>
  createHash("sha256").update(JSON.stringify(machine)).digest("hex").slice(0, 16);

function findKey(machines: string, machine: Machine): string | undefined {
  const candidates = readdirSync(machines, { withFileTypes: true })
    .filter((entry) => entry.isDirectory())
    .flatMap(({ name }) => {
      const saved = readSaved(join(machines, name));
      return saved ? [{ key: name, score: agreement(saved.machine, machine) }] : [];
    });
  return candidates.filter(({ score }) => score >= AGREEMENT_NEEDED).sort((a, b) => b.score - a.score)[0]?.key;
}

/** Of a damaged file only the identity is kept. Null when even that is gone: the machine then enrols again. */
function readSaved(folder: string): Saved | null {
  const { fields, isIntact } = readObject(join(folder, FILE));
  const saved = fields as Partial<Saved>;
  const { version, machine, secret, hostId } = saved;
  if (typeof version !== "number" || !Array.isArray(machine?.hardware)) return null;
  if (version > STATE_VERSION) return saved as Saved;
  if (typeof secret !== "string") return null;
  if (isIntact && Array.isArray(saved.knownGpus) && saved.gpuStates) return saved as Saved;
  return { ...newState(machine), secret, hostId: hostId ?? null };
}
