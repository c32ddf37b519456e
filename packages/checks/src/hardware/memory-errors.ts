import { cannotTell, finding } from "../answer";
import { gpuCheck } from "../check";
import { fineIfRead } from "../sight";
import { counted, resetGpu } from "../words";

const REPLACE = "Replace the card: no reset cures this. The vendor will ask for the output of nvidia-bug-report.sh.";

export const memoryErrors = gpuCheck({
  id: "memory-errors",
  title: "Memory errors",
  group: "Hardware",
  severity: "critical",
  severityNote: "warning when rows or pages only wait for a reset",
  vendor: "nvidia",
  finds:
    "Uncorrectable errors since the last reset, rows or pages that wait to be taken out of use, a failed remap, and SRAM errors past NVIDIA's threshold.",
  quietFor: "Corrected errors, and uncorrectable ones from before the last reset.",
  impact: "Jobs that touch the bad memory crash.",
  holdSeconds: 0,
  judge(gpu) {
    const { uncorrectedErrors, remapFailed, remapPending, retirementPending, remappedRows, retiredPages } = gpu.health;
    if (remapFailed) {
      return finding({
        summary: "A bad memory row could not be remapped",
        evidence: { remapFailed, remappedRows },
        readings: { uncorrectedErrors, serialNumber: gpu.serialNumber },
        fix: REPLACE,
      });
    }
    if (gpu.health.sramThresholdExceeded) {
      return finding({
        summary: "The chip's own memory (SRAM) has had more uncorrectable errors than NVIDIA allows",
        evidence: { sramThresholdExceeded: true },
        readings: { uncorrectedErrorsEver: gpu.health.uncorrectedErrorsEver, serialNumber: gpu.serialNumber },
        fix: REPLACE,
      });
    }
    if (uncorrectedErrors) {
      return finding({
        summary: `${counted(uncorrectedErrors, "uncorrectable memory error")} since the last reset`,
        evidence: { uncorrectedErrors },
        readings: { uncorrectedErrorsEver: gpu.health.uncorrectedErrorsEver, remapPending, retirementPending },
        fix: "Stop the GPU's jobs and reset it, which takes the bad memory out of use. If errors return, replace the card.",
        command: resetGpu(gpu),
      });
    }
    if (remapPending || retirementPending) {
      return finding({
        severity: "warning",
        summary: remapPending ? "Bad memory rows wait to be remapped" : "Bad memory pages wait to be retired",
        evidence: { remapPending, retirementPending, remappedRows, retiredPages },
        fix: "Stop the GPU's jobs and reset it, or reboot. The bad memory stays in use until then.",
        command: resetGpu(gpu),
      });
    }
    return gpu.eccEnabled && uncorrectedErrors === null
      ? cannotTell("its error counters are not reported")
      : fineIfRead(gpu);
  },
});
