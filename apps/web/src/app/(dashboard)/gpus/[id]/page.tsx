export { GpuPage as default } from "../../../../gpu/gpu-page";
