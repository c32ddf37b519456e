import { capabilityOf } from "../capability/table";
import { type ContainerGroup, dotted, type Image, majorOf } from "./code";

/** The oldest driver that runs a toolkit's machine code. */
const driverByToolkit: Record<number, string> = { 10: "410", 11: "450.80", 12: "525", 13: "580" };
const NEWEST_TOOLKIT = 13;

/** The driver that came with each PTX version, by that version times ten. */
const driverByPtx: Record<number, number> = {
  63: 410,
  64: 418,
  65: 440,
  70: 450,
  71: 455,
  72: 460,
  73: 465,
  74: 470,
  75: 495,
  76: 510,
  77: 515,
  78: 520,
  80: 525,
  81: 530,
  82: 535,
  83: 545,
  84: 550,
  85: 555,
  86: 565,
  87: 570,
  88: 575,
  90: 580,
  91: 590,
  92: 595,
};

/** Whether the text is a driver's version, such as 535 or 535.104.05. */
export const isDriverVersion = (text: string): boolean => /^[1-9]\d{2,3}(\.\d{1,3}){0,2}$/.test(text);

/** A bare branch, such as 450, stands for its newest release. */
export function isAtLeast(driver: string, wanted: string): boolean {
  const [branch = 0, release = Number.POSITIVE_INFINITY] = driver.split(".").map(Number);
  const [wantedBranch = 0, wantedRelease = 0] = wanted.split(".").map(Number);
  return branch > wantedBranch || (branch === wantedBranch && release >= wantedRelease);
}

/** CUDA 11 writes PTX 7, CUDA 12 PTX 8, and so on. */
export const toolkitOfPtx = (ptxVersion: number): number => majorOf(ptxVersion) + 4;

/** The newest toolkit whose machine code the driver runs, or null for a driver older than the table. */
export function newestToolkitFor(driver: string): number | null {
  const toolkit = Object.entries(driverByToolkit).findLast(([, oldest]) => isAtLeast(driver, oldest))?.[0];
  return toolkit === undefined ? null : Number(toolkit);
}

/** The toolkit that built an image, or else the first that could have. */
export function toolkitOf({ architecture }: Image, { toolkit }: ContainerGroup): number {
  return toolkit ?? Number.parseInt(capabilityOf(dotted(architecture))?.firstToolkit ?? "0", 10);
}

/** Past the end of the tables this is a lower bound. Null when every driver in use will do. */
export function oldestDriverFor(image: Image, group: ContainerGroup): string | null {
  const { ptxVersion } = image;
  if (ptxVersion === null) return driverByToolkit[Math.min(toolkitOf(image, group), NEWEST_TOOLKIT)] ?? null;
  const [version, driver] = Object.entries(driverByPtx).findLast(([known]) => Number(known) <= ptxVersion) ?? [];
  if (driver === undefined) return null;
  return String(Number(version) === ptxVersion ? driver : driver + 1);
}
