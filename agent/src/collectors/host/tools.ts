import { type InstalledTool, limits, printable, versionOrder } from "@warpwatch/model";

/** More places than this are not looked at. */
export const MAX_CANDIDATES = 4 * limits.installedPerKind;

/** Each tool once, by name and then newest first, within the limits of the facts. */
export function listed(found: InstalledTool[]): InstalledTool[] {
  const isSame = (a: InstalledTool, b: InstalledTool): boolean => a.name === b.name && a.path === b.path;
  return found
    .filter((tool) => found.find((other) => isSame(tool, other)) === tool)
    .sort((a, b) => Number(b.isDefault) - Number(a.isDefault))
    .slice(0, limits.installedPerKind)
    .sort((a, b) => Number(a.name > b.name) - Number(a.name < b.name) || versionOrder(b.version ?? "", a.version ?? ""))
    .map((tool) => ({ ...tool, path: printable(tool.path, limits.pathLength) }));
}
