import { join } from "node:path";
import { type DriverAnswer, nvmlStatus } from "../../addon/nvml";
import { type Collection, textOrNull } from "../collector";
import { readValue } from "../files";

type Diagnosis = Collection["source"];

/** The driver's answer, or why its library was not loaded at all. */
export type Failure = DriverAnswer & { untrusted?: string };

const failed = (detail: string): Diagnosis => ({ state: "failed", detail });

export const healthy: Diagnosis = { state: "ok", detail: null };
export const starting: Diagnosis = { state: "ok", detail: "The NVIDIA driver is starting." };
export const resting: Diagnosis = {
  state: "ok",
  detail: "The NVIDIA driver is left alone, so that the GPU can sleep.",
};
export const released: Diagnosis = {
  state: "absent",
  detail: "The NVIDIA driver is released on request. Sampling resumes by itself.",
};
export const silent: Diagnosis = {
  state: "hung",
  detail:
    "The NVIDIA driver does not answer. Look for Xid errors in the kernel log (dmesg). " +
    "If it is only slow to start, turn on persistence mode: sudo nvidia-smi -pm 1",
};

/** Names the cause of a failure and its cure. `hasGpu` says whether the PCI bus shows an NVIDIA GPU. */
export function diagnose({ untrusted, loadError, status }: Failure, root: string, hasGpu: boolean): Diagnosis {
  if (untrusted) {
    return failed(`NVIDIA's library is not loaded, since ${textOrNull(untrusted)}. Let only root write there.`);
  }
  if (loadError !== undefined) {
    if (!/^libnvidia-ml\.so\.1: .*No such file/.test(loadError)) {
      return failed(`NVIDIA's library does not load (${textOrNull(loadError)}). Install the driver again.`);
    }
    const advice = hasGpu ? " This host has an NVIDIA GPU: install its driver, or give this container the GPUs." : "";
    return { state: "absent", detail: `No NVIDIA driver: libnvidia-ml.so.1 was not found.${advice}` };
  }
  switch (status) {
    case nvmlStatus.driverNotLoaded:
      return {
        state: hasGpu ? "failed" : "absent",
        detail: "The NVIDIA driver is not loaded. Run `sudo modprobe nvidia`; if that fails, dmesg says why.",
      };
    case nvmlStatus.versionMismatch: {
      const version = textOrNull(readValue(join(root, "sys/module/nvidia/version")));
      return failed(
        `Driver/library version mismatch: NVIDIA's library is not of the kernel module's version${version ? ` (${version})` : ""}, ` +
          "as after an upgrade. Reboot, or reload the module. The agent then recovers by itself.",
      );
    }
    case nvmlStatus.noPermission:
      return failed("No permission to use the NVIDIA driver. Let this user or container open /dev/nvidia*.");
    case nvmlStatus.gpuIsLost:
      return failed("A GPU has fallen off the bus. Look for Xid 79 in the kernel log (dmesg), and reboot.");
    default:
      return failed(
        `NVML fails with error ${status}. A container can lose its GPUs when the host's systemd reloads; ` +
          "if this lasts, restart the container. On a host, look in the kernel log (dmesg). The agent keeps trying.",
      );
  }
}
