import type { GpuFacts, GpuHealth } from "@warpwatch/model";
import {
  type GpuAnswer,
  type NvmlDefaults,
  type NvmlErrors,
  type NvmlLicence,
  type NvmlSettings,
  nvmlStatus,
} from "../../addon/nvml";
import { countOrNull } from "../collector";
import { celsius } from "../health/gpu";
import { positive } from "./design";
import { watts } from "./records";

// In the order of NVML's numbers.
const COMPUTE_MODES = ["default", null, "prohibited", "exclusive-process"] as const;
const FABRIC_STATES = [null, "not-started", "in-progress", "completed"] as const;
/** Draining peer traffic is the step before a reset. */
const RECOVERY_ACTIONS = ["none", "reset", "reboot", "reset", "reset"] as const;

export const isOn = (mode: number | undefined): boolean | null => (mode === undefined ? null : mode !== 0);

/** A read that failed as a whole says nothing. */
const whole = <Read extends { status?: number }>(read: Read | undefined): read is Read =>
  read !== undefined && read.status === undefined;

function ofDefaults(defaults: NvmlDefaults): Partial<GpuHealth> {
  return {
    eccEnabledByDefault: isOn(defaults.eccMode),
    defaultApplicationSmClockMhz: positive(defaults.smMhz),
    defaultApplicationMemoryClockMhz: positive(defaults.memoryMhz),
    targetCelsius: celsius(defaults.targetCelsius),
    maxOperatingCelsius: celsius(defaults.maxOperatingCelsius),
    slowdownCelsius: celsius(defaults.slowdownCelsius),
    memoryMaxCelsius: celsius(defaults.memoryMaxCelsius),
  };
}

function ofErrors(errors: NvmlErrors): Partial<GpuHealth> {
  return {
    persistenceEnabled: isOn(errors.persistenceMode),
    computeMode: COMPUTE_MODES[errors.computeMode ?? -1] ?? null,
    correctedErrors: countOrNull(errors.corrected),
    uncorrectedErrors: countOrNull(errors.uncorrected),
    uncorrectedErrorsEver: countOrNull(errors.uncorrectedEver),
    remappedRows: countOrNull(errors.remappedRows),
    remappedRowsUncorrectable: countOrNull(errors.remappedRowsUncorrectable),
    remapPending: isOn(errors.remapPending),
    remapFailed: isOn(errors.remapFailed),
    sramThresholdExceeded: isOn(errors.sramThresholdExceeded),
    recoveryAction: RECOVERY_ACTIONS[errors.recoveryAction ?? -1] ?? null,
  };
}

function fabricOf({ fabricState = 0, fabricStatus }: NvmlSettings): GpuHealth["fabric"] {
  const state = FABRIC_STATES[fabricState];
  // A GPU that has no fabric to join completes with "not supported".
  if (!state || (state === "completed" && fabricStatus === nvmlStatus.notSupported)) return null;
  return { state, error: state === "completed" && fabricStatus ? `NVML error ${fabricStatus}` : null };
}

function licenceOf({ isNeeded, isHeld }: NvmlLicence): GpuHealth["vgpuLicence"] {
  if (isNeeded === 0) return "not-needed";
  if (isHeld === undefined) return null;
  return isHeld ? "held" : "missing";
}

function ofSettings(settings: NvmlSettings): Partial<GpuHealth> {
  return {
    eccEnabledPending: isOn(settings.pendingEccMode),
    applicationSmClockMhz: positive(settings.smMhz),
    applicationMemoryClockMhz: positive(settings.memoryMhz),
    retiredPages: countOrNull(settings.retiredPages),
    retirementPending: isOn(settings.retirementPending),
    pcieReplays: countOrNull(settings.pcieReplays),
    fabric: fabricOf(settings),
  };
}

/** What an answer has to say of a GPU's health. */
export function healthIn({ defaults, errors, settings, licence }: GpuAnswer): Partial<GpuHealth> {
  return {
    ...(whole(defaults) && ofDefaults(defaults)),
    ...(whole(errors) && ofErrors(errors)),
    ...(whole(settings) && ofSettings(settings)),
    ...(whole(licence) && { vgpuLicence: licenceOf(licence) }),
  };
}

/** The facts that an operator can change, or that can fail. */
export function withSettings(known: GpuFacts, { errors, settings, nvlinks }: GpuAnswer): GpuFacts {
  return {
    ...known,
    ...(whole(errors) && { powerLimitWatts: watts(errors.powerLimitMilliwatts) }),
    ...(whole(settings) && { eccEnabled: isOn(settings.eccMode) }),
    ...(whole(nvlinks) && {
      nvlinkCount: nvlinks.nvlinkCount ?? known.nvlinkCount,
      nvlinkActiveCount: nvlinks.nvlinkActiveCount ?? null,
    }),
  };
}
