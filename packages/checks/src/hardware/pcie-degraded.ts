import { type Answer, type Command, cannotTell, finding, fine, shell } from "../answer";
import { bySubject, gpuCheck } from "../check";
import { isLaptop, isSuperchip } from "../kinds";
import { whyNotLoaded } from "../load";
import { fineIfRead } from "../sight";
import type { GpuView, HostView } from "../view";

/** Longer than the link's state can be old, so that it was read under the same load. */
const LOAD_SECONDS = 20;
/** Under a light load a desktop card stays in a lower power state, and so does its memory clock. */
const FULL_POWER_SHARE = 0.8;
/** A healthy link replays a packet now and then. */
const REPLAYS_LATELY = 50;

const RESEAT = "Power the host off and reseat the card and any riser or cable.";

const showLink = ({ pciAddress }: GpuView): Command | undefined =>
  pciAddress === null ? undefined : shell`sudo lspci -vv -s ${pciAddress} | grep -E 'LnkCap|LnkSta'`;

function whyNotAtFullPower(gpu: GpuView): string | null {
  const doubt = whyNotLoaded(gpu, LOAD_SECONDS);
  if (doubt !== null) return doubt;
  const floor = (gpu.maxMemoryClockMhz ?? 0) * FULL_POWER_SHARE;
  const isSaving = gpu.recent("memoryClockMhz", LOAD_SECONDS).some((clock) => clock !== null && clock < floor);
  return isSaving ? "it shows only under load, and the GPU's is too light" : null;
}

function width(gpu: GpuView, host: HostView): Answer {
  const [now, card, slot] = [gpu.pcieLink?.width, gpu.pcieCard?.width, gpu.pcieSlot?.width ?? null];
  if (!now || !card) return cannotTell("the link's width is not reported");
  if (now >= card) return fine;
  const evidence = { width: now, cardWidth: card, slotWidth: slot };
  if (slot === null || now >= slot) {
    return finding({
      severity: "info",
      summary: `The link is x${now} on an x${card} card, ${slot ? `in an x${slot} slot` : "in a slot of unknown width"}`,
      evidence,
      fix: "That is normal in a narrow slot and in many virtual machines. If copies limit the work, use a wider slot.",
    });
  }
  // These give up lanes as well as speed to save power.
  const mayRest = (gpu.vendor !== "nvidia" || isLaptop(gpu, host)) && slowerThan(gpu) !== null;
  const doubt = mayRest ? whyNotAtFullPower(gpu) : null;
  if (doubt !== null) return cannotTell(doubt);
  return finding({
    summary: `The link is x${now}, where card and slot allow x${Math.min(card, slot)}`,
    evidence,
    fix: `${RESEAT} Check that the slot does not share its lanes with another.`,
    command: showLink(gpu),
  });
}

/** The generation that the link could have, when it has a lower one. */
export function slowerThan({
  pcieLink,
  pcieCard,
  pcieSlot,
}: Pick<GpuView, "pcieLink" | "pcieCard" | "pcieSlot">): number | null {
  const best = Math.min(pcieCard?.generation ?? 0, pcieSlot?.generation ?? Number.POSITIVE_INFINITY);
  return (pcieLink?.generation ?? best) < best ? best : null;
}

function speed(gpu: GpuView, host: HostView): Answer {
  const [now, card, slot] = [gpu.pcieLink?.generation, gpu.pcieCard?.generation, gpu.pcieSlot?.generation ?? null];
  if (!now || !card) return cannotTell("the link's speed is not reported");
  const best = slowerThan(gpu);
  if (best === null) return fine;
  const doubt = whyNotAtFullPower(gpu);
  if (doubt !== null) return cannotTell(doubt);
  const allowed =
    slot === null ? `the card allows Gen${card} and the slot is unknown` : `card and slot allow Gen${best}`;
  return finding({
    // No slot of the last fifteen years stops at Gen1, and a laptop's firmware may choose a slower link.
    severity: (slot === null && now > 1) || isLaptop(gpu, host) ? "info" : "warning",
    summary: `The link runs at Gen${now} under load, where ${allowed}`,
    evidence: { generation: now, cardGeneration: card, slotGeneration: slot },
    fix: `Check the slot's link speed in the firmware's settings. If that is right: ${RESEAT.toLowerCase()}`,
    command: showLink(gpu),
  });
}

function replays(gpu: GpuView): Answer {
  const { pcieReplays, pcieReplaysLately } = gpu.health;
  if (pcieReplaysLately === null) {
    return (pcieReplays ?? 0) < REPLAYS_LATELY
      ? fineIfRead(gpu)
      : cannotTell(`${pcieReplays} replays so far, but it was not watched long enough to see whether they rise`);
  }
  if (pcieReplaysLately < REPLAYS_LATELY) return fine;
  return finding({
    summary: `The link had to send ${pcieReplaysLately} packets again in the last ten minutes`,
    evidence: {},
    readings: { pcieReplaysLately, pcieReplays },
    impact: "Errors on the link slow copies down, and often come before a GPU falls off the bus.",
    fix: RESEAT,
    command: showLink(gpu),
  });
}

export const pcieDegraded = gpuCheck({
  id: "pcie-degraded",
  title: "PCIe link degraded",
  group: "Hardware",
  severity: "warning",
  severityNote: "info for a narrow slot, or one that is unknown",
  finds: `A link that is narrower than card and slot both allow, or slower than that under load, and ${REPLAYS_LATELY} replays or more in ten minutes.`,
  quietFor: "Gen1 at idle, and GPUs that share the host's memory.",
  impact: "Copies to and from the GPU are slower: half the lanes, or one generation less, halves their speed.",
  holdSeconds: 60,
  holdsBack: ["probe-slow"],
  judge(gpu, host) {
    // A Grace module's GPU talks to its CPU over NVLink, and has a PCIe link only to be found by.
    if (gpu.memoryShared || gpu.integrated || isSuperchip(gpu)) return fine;
    return bySubject({ width: width(gpu, host), speed: speed(gpu, host), replays: replays(gpu) });
  },
});
