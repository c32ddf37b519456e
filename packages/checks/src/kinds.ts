import type { GpuView, HostView } from "./view";

// What a GPU's name says of its kind. Saved nvidia-smi output has little else to go by.

const DATA_CENTRE = /^(NVIDIA )?(Tesla|GRID|[ABHL]\d{1,3}[A-Z]{0,2}|G[BH]\d{3}|T4G?|V100S?)\b|Server Edition/;
const MOBILE = /Laptop|Mobile|with Max-Q|\bMX ?\d{3}\b|GTX? \d{3}MX?\b/;

export const isDataCentre = ({ name }: Pick<GpuView, "name">): boolean => DATA_CENTRE.test(name);

export const isLaptop = ({ name }: GpuView, { health }: HostView): boolean => health.laptop || MOBILE.test(name);

/** A GPU and a Grace CPU on one module, with one power budget. */
export const isSuperchip = ({ name }: GpuView): boolean => /\bG[BH]\d{3}\b/.test(name);
