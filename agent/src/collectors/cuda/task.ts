import { loadAddon } from "../../addon";
import { type CudaDevice, cudaAttributes } from "../../addon/cuda";
import { gpuIdOfUuid } from "../hardware";

export type CudaAnswer = CudaDevice<string | null>;

/** Runs in a child. It makes no context, so it takes no GPU memory. */
export function listCudaDevices({ path }: { path: string }): CudaAnswer[] {
  return loadAddon()
    .cudaDevices(path, cudaAttributes)
    .map((device) => ({ ...device, uuid: gpuIdOfUuid(device.uuid) }));
}
