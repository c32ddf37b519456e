/** Values as clinfo prints them, by the names of their queries less CL_. */
export type ClinfoValues = Record<string, string>;

export interface ClinfoPlatform {
  values: ClinfoValues;
  devices: ClinfoValues[];
}

/** Reads the output of `clinfo --raw`. */
export function parseClinfo(text: string): ClinfoPlatform[] {
  const platforms: ClinfoPlatform[] = [];
  for (const line of text.split("\n")) {
    const [, suffix, device, name = "", value = ""] = /^(?:\[(\w+)\/(\d+)\])? +CL_(\w+) +(.*)$/.exec(line) ?? [];
    if (!suffix && name === "PLATFORM_NAME") platforms.push({ values: {}, devices: [] });
    const platform = suffix
      ? platforms.find(({ values }) => values.PLATFORM_ICD_SUFFIX_KHR === suffix)
      : platforms.at(-1);
    if (!name || !platform) continue;
    if (device) platform.devices[Number(device)] = { ...platform.devices[Number(device)], [name]: value.trim() };
    else platform.values[name] = value.trim();
  }
  return platforms;
}

function deviceFacts(values: ClinfoValues) {
  const number = (name: string) => Number(values[`DEVICE_${name}`]);
  const flag = (name: string) => values[`DEVICE_${name}`] === "CL_TRUE";
  const types = ["char", "short", "int", "long", "half", "float", "double"];
  return {
    name: values.DEVICE_NAME,
    type: values.DEVICE_TYPE?.match(/CPU|GPU|ACCELERATOR|CUSTOM/)?.[0].toLowerCase(),
    vendor: values.DEVICE_VENDOR,
    available: flag("AVAILABLE"),
    openclVersion: values.DEVICE_VERSION?.split(" ")[1],
    openclCVersion: values.DEVICE_OPENCL_C_VERSION?.split(" ")[2],
    driverVersion: values.DRIVER_VERSION,
    imageSupport: flag("IMAGE_SUPPORT"),
    doubleSupport: Boolean(values.DEVICE_DOUBLE_FP_CONFIG),
    computeUnits: number("MAX_COMPUTE_UNITS"),
    maxWorkGroupSize: number("MAX_WORK_GROUP_SIZE"),
    localMemoryBytes: number("LOCAL_MEM_SIZE"),
    globalMemoryBytes: number("GLOBAL_MEM_SIZE"),
    maxAllocationBytes: number("MAX_MEM_ALLOC_SIZE"),
    unifiedMemory: flag("HOST_UNIFIED_MEMORY"),
    vectorWidths: Object.fromEntries(
      types.map((type) => [type, number(`PREFERRED_VECTOR_WIDTH_${type.toUpperCase()}`)]),
    ),
  };
}

/** What Warpwatch should say of a platform, but for what clinfo does not know. */
export function platformFacts({ values, devices }: ClinfoPlatform) {
  return {
    name: values.PLATFORM_NAME,
    vendor: values.PLATFORM_VENDOR,
    version: values.PLATFORM_VERSION,
    state: "ok",
    devices: devices.map(deviceFacts),
  };
}
