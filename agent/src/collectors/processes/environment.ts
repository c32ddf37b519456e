import { limits, printable } from "@warpwatch/model";
import { redactCommand } from "./redact";

/** How the only variables that are read start: those that decide what a program gets of a GPU, or say whose it is. */
export const ALLOWED_VARIABLES = [
  ...["CUDA_CACHE_", "OPENCV_OPENCL_"],
  ...[
    "CUDA_VISIBLE_DEVICES CUDA_DEVICE_ORDER CUDA_LAUNCH_BLOCKING CUDA_MODULE_LOADING",
    "CUDA_FORCE_PTX_JIT CUDA_DISABLE_PTX_JIT NVIDIA_VISIBLE_DEVICES",
    "HIP_VISIBLE_DEVICES ROCR_VISIBLE_DEVICES HSA_OVERRIDE_GFX_VERSION ZE_AFFINITY_MASK ONEAPI_DEVICE_SELECTOR DRI_PRIME",
    "OCL_ICD_FILENAMES OCL_ICD_VENDORS",
    "SLURM_JOB_ID POD_NAME POD_NAMESPACE APPTAINER_CONTAINER SINGULARITY_CONTAINER ENROOT_PID",
  ].flatMap((names) => names.split(" ").map((name) => `${name}=`)),
];

const MOST_VARIABLES = 32;

/** Reads what the process lane has let through of /proc/PID/environ. */
export function environmentOf(allowed: string): Record<string, string> {
  const environment: Record<string, string> = {};
  const variables = allowed.split("\0").filter((variable) => /^\w{1,64}=/.test(variable));
  for (const variable of variables.slice(0, MOST_VARIABLES)) {
    const name = variable.slice(0, variable.indexOf("="));
    // The first of two with one name is the one that getenv finds.
    environment[name] ??= printable(redactCommand([variable]).slice(name.length + 1), limits.commandLength);
  }
  return environment;
}
