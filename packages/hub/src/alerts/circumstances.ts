import { type CheckInfo, hostOffline, policy } from "@warpwatch/checks";
import type { Finding } from "@warpwatch/model";
import { type Fleet, type FleetHost, gpuStateOf } from "../fleet/fleet";
import type { Circumstances } from "./advance";
import type { Book } from "./book";
import type { Judges } from "./judges";
import { labelsOf } from "./views";

/** A host cannot excuse itself from what operators have asked of it. */
const isBuiltIn = ({ id, group }: CheckInfo): boolean => group !== "Rule" && id !== policy.id;

function blindnessTo(host: FleetHost, { check, gpuId }: Finding): string | null {
  if (!host.online) return check === hostOffline.id ? null : "the host is offline";
  if (gpuId === null) return null;
  const state = host.summary.facts?.gpus.some(({ id }) => id === gpuId) ? gpuStateOf(host, gpuId) : undefined;
  if (state === undefined) return "the host no longer reports this GPU";
  return state === "lost" || state === "hung" ? `the GPU is ${state}` : null;
}

/** Without a host, those of the hub itself and of groups of hosts. */
export function circumstancesOf(
  { fleet, book, judges: { rulebook } }: { fleet: Fleet; book: Book; judges: Judges },
  host: FleetHost | undefined,
): Circumstances {
  const hostId = host?.row.id ?? null;
  const tunings = new Map<string, ReturnType<Circumstances["tuningOf"]>>();
  const tune: Circumstances["tuningOf"] = (check) => {
    const info = rulebook.infoOf(check);
    if (!info || (isBuiltIn(info) && host?.summary.status?.health?.exemptChecks.includes(check))) return null;
    const tuning = rulebook.tuningFor(info, labelsOf(host));
    return tuning.enabled ? { title: info.title, ...tuning } : null;
  };
  return {
    hostId,
    waivers: book.decisions.waivers.get(hostId) ?? [],
    tuningOf(check) {
      if (!tunings.has(check)) tunings.set(check, tune(check));
      return tunings.get(check) ?? null;
    },
    asksFor: (finding, gpu) => rulebook.asksFor(finding, labelsOf(host), gpu?.name),
    gpuOf(gpuId) {
      const gpu = host?.summary.facts?.gpus.find(({ id }) => id === gpuId);
      return gpu ? { name: gpu.name, pciAddress: gpu.pciAddress } : null;
    },
    isRetired(gpuId, gpu) {
      if (!host) return false;
      return host.row.retiredAt !== null || (gpuId !== null && fleet.hasLeft(host, gpuId, gpu?.pciAddress ?? null));
    },
    blindnessTo: (finding) => (host ? blindnessTo(host, finding) : null),
  };
}
