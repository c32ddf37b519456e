import { lookAtNvidia } from "@warpwatch/agent/collectors";
import { type GpuModel, knownDriver, type Machine, machinesOf, messageOf, parseCapability } from "@warpwatch/model";
import { HubClient } from "../hub-client";
import { hubAddressOf } from "../hub-flags";

export interface MachineFlags {
  gpu?: string[];
  driver?: string;
  hub?: string;
  token?: string;
  ca?: string;
  root: string;
}

/** A fleet's GPUs of one compute capability and driver. */
export interface FleetShare {
  gpuNames: string[];
  gpuCount: number;
  hostNames: string[];
}

export interface Choice {
  machines: (Machine & Partial<FleetShare>)[];
  /** What was assumed or left out. */
  note: string | null;
}

const NAME_ONE = "Name a GPU with --gpu, such as --gpu 9.0";

const isModel = (item: Partial<GpuModel> | null): boolean =>
  typeof item?.name === "string" && typeof item.count === "number" && Array.isArray(item.hostNames);

function fleetChoice(models: GpuModel[], givenDriver: string | undefined): Choice {
  const kinds = new Map<string, Machine & FleetShare>();
  let leftOut = 0;
  for (const { name, computeCapability, driverVersion, count, hostNames } of models) {
    const gpu = parseCapability(String(computeCapability));
    if (gpu === null) {
      leftOut += count;
      continue;
    }
    const driver = givenDriver ?? knownDriver(driverVersion);
    const kind = kinds.get(`${gpu} ${driver}`) ?? { gpu, driver, gpuNames: [], gpuCount: 0, hostNames: [] };
    kinds.set(`${gpu} ${driver}`, {
      ...kind,
      gpuNames: [...new Set([...kind.gpuNames, name])],
      gpuCount: kind.gpuCount + count,
      hostNames: [...new Set([...kind.hostNames, ...hostNames])].sort(),
    });
  }
  const machines = [...kinds.values()].sort((a, b) => Number(a.gpu) - Number(b.gpu));
  if (machines.length === 0) return { machines, note: `The fleet has no GPU that runs CUDA. ${NAME_ONE}.` };
  return { machines, note: leftOut > 0 ? `GPUs with no known compute capability are left out: ${leftOut}.` : null };
}

async function localChoice({ root, driver }: MachineFlags): Promise<Choice> {
  const none = (why: string): Choice => ({
    machines: [],
    note: `${why} ${NAME_ONE}, or a fleet with --hub, to see how the code starts.`,
  });
  try {
    const { facts, status } = await lookAtNvidia(root);
    const machines = machinesOf(facts).map((machine) => ({ ...machine, driver: driver ?? machine.driver }));
    if (machines.length > 0) return { machines, note: null };
    const fault = status.sources.find(({ state }) => state === "failed" || state === "hung");
    if (fault) return none(`This host's NVIDIA driver does not answer. ${fault.detail ?? ""}`);
    return none(facts.gpus.length > 0 ? "This host's NVIDIA GPU is asleep or lost." : "This host shows no NVIDIA GPU.");
  } catch (error) {
    return none(`This host's GPUs cannot be asked. ${messageOf(error)}`);
  }
}

/** The GPUs named, or else the fleet's, or else this host's. A named GPU may be elsewhere, so it has no local driver. */
export async function chooseMachines(flags: MachineFlags): Promise<Choice> {
  const { gpu, driver, hub, token, ca } = flags;
  if (gpu) {
    const note = driver ? null : "The driver is taken to be new enough. Name one with --driver.";
    return { machines: gpu.map((capability) => ({ gpu: capability, driver: driver ?? null })), note };
  }
  if (hub === undefined) return localChoice(flags);
  const client = new HubClient(hubAddressOf({ hub, ca }), token);
  return fleetChoice(await client.list("/gpu-models", isModel), driver);
}
