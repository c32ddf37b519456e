import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

/** Debian puts servers in /usr/sbin, which only root has on its path. */
export const findProgram = (name: string): string | undefined =>
  [...(process.env.PATH ?? "").split(delimiter), "/usr/sbin"].map((folder) => join(folder, name)).find(existsSync);
