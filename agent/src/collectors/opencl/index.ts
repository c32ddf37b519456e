import type { Facts, GpuFacts, Opencl } from "@warpwatch/model";
import { DriverSurvey, type DriverSurveyOptions, type Patience } from "../driver-survey";
import { withDerived } from "../nvidia/design";
import { Chore } from "../timing";
import { askAll, unanswered } from "./ask";
import { findInstallation, type Installation } from "./installed";
import { openclOf } from "./records";

/** On an NVIDIA GPU a compute unit is an SM, which an old NVML does not count. Under MIG it is an instance's. */
function withComputeUnits(gpu: GpuFacts, { platforms }: Opencl): GpuFacts {
  if (gpu.vendor !== "nvidia" || gpu.smCount !== null || gpu.migEnabled) return gpu;
  const smCount = platforms.flatMap(({ devices }) => devices).find(({ gpuId }) => gpuId === gpu.id)?.computeUnits;
  return smCount ? withDerived({ ...gpu, smCount }) : gpu;
}

/** Every OpenCL loader, platform and device. */
export class OpenclSurvey extends DriverSurvey<Opencl | null> {
  private installation: Installation = { loaders: [], drivers: [] };
  private readonly scans: Chore;

  constructor(known: Opencl | null, options: DriverSurveyOptions & { factSeconds: number }) {
    super(known, options);
    this.scans = new Chore(options.factSeconds);
  }

  amend(facts: Facts): Facts {
    const opencl = this.findings;
    return opencl ? { ...facts, opencl, gpus: facts.gpus.map((gpu) => withComputeUnits(gpu, opencl)) } : facts;
  }

  protected override circumstances(now: number): Installation {
    if (this.scans.claim(now)) this.installation = findInstallation();
    return this.installation;
  }

  /** An empty list alone would say that the host has no OpenCL. */
  protected override whenLeftAlone(reason: string): void {
    if (this.findings) return;
    const detail = `It was not asked, since ${reason}.`;
    const loaders = findInstallation().loaders.map((loader) => unanswered(loader, "skipped", detail));
    this.findings = openclOf({ loaders, alone: [] }, []);
  }

  protected async find({ gpus }: Facts, patience: Patience): Promise<Opencl> {
    return openclOf(await askAll(this.installation, patience), gpus);
  }
}
