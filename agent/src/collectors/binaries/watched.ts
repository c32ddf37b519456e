import { stat } from "node:fs/promises";
import { overLimit, walk } from "@warpwatch/fatbin";
import { limits } from "@warpwatch/model";
import type { DiskWatch } from "./disk";
import { type Gap, gapOf } from "./mapped";
import { type BinaryReader, type Found, isWorthListing, unreached, type Wanted } from "./reader";

const MOST_ENTRIES = 500_000;
const MOST_BINARIES = 8192;
const LEAST_SECONDS = 60;
const MOST_SECONDS = 6 * 3600;
/** A large folder is walked less often, so that it costs a steady second no more than a small one. */
const SECONDS_PER_FILE = 0.2;
/** Opening each file of a Python environment would cost the agent its budget, so names choose among them. */
const BINARY_NAME = /(\/[^./]+|\.(so(\.\d+)*|a|o|out|bin|node|cubin|fatbin|ptx|dll|exe|lib|pyd))$/i;

/** The files and folders that the agent's configuration names. */
export class WatchedBinaries {
  files: Found[] = [];
  gaps: Gap[] = [];
  private dueAt = Number.NEGATIVE_INFINITY;

  constructor(
    private readonly paths: string[],
    private readonly disk: DiskWatch,
    private readonly reader: BinaryReader,
  ) {}

  async look(now: number): Promise<void> {
    if (now < this.dueAt) return;
    const named: Wanted[] = [];
    const inFolders: Wanted[] = [];
    const faults: Found[] = [];
    let fileCount = 0;
    for (const path of this.paths) {
      const stats = await this.disk.during(path, stat(path)).catch(() => null);
      if (stats?.isDirectory()) fileCount += await this.search(path, inFolders, faults);
      else named.push({ path, route: path });
    }
    this.dueAt = now + Math.max(LEAST_SECONDS, Math.min(fileCount * SECONDS_PER_FILE, MOST_SECONDS));
    const found = await this.reader.read([...named, ...inFolders]);
    const asked = found.splice(0, named.length);
    this.files = [...asked, ...found.filter(isWorthListing), ...faults];
    this.gaps = [...new Set([...asked, ...found, ...faults].flatMap(gapOf))];
  }

  /** Says how many files it passed. */
  private async search(folder: string, wanted: Wanted[], faults: Found[]): Promise<number> {
    const onError = (path: Buffer, error: unknown): void => {
      if (faults.length < limits.binariesPerHost) faults.push(unreached(path.toString(), error));
    };
    const files = walk(folder, { mostEntries: MOST_ENTRIES, onError });
    for (let count = 0; ; count++) {
      const { done, value: route } = await this.disk.during(folder, files.next());
      if (done) return count;
      const path = route.toString();
      if (!BINARY_NAME.test(path)) continue;
      if (wanted.length < MOST_BINARIES) wanted.push({ path, route });
      else {
        onError(Buffer.from(folder), overLimit(MOST_BINARIES, "binaries"));
        return count;
      }
    }
  }
}
