import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";

const DIGITS = 16;

/** The files of one kind in the spool's folder, each named by a position. */
export class NumberedFiles {
  constructor(
    private readonly folder: string,
    private readonly extension: string,
  ) {}

  pathOf(position: number): string {
    return join(this.folder, `${String(position).padStart(DIGITS, "0")}${this.extension}`);
  }

  list(): number[] {
    return readdirSync(this.folder)
      .filter((name) => name.slice(DIGITS) === this.extension)
      .map((name) => Number(name.slice(0, DIGITS)))
      .filter(Number.isSafeInteger)
      .sort((a, b) => a - b);
  }

  remove(position: number): void {
    try {
      rmSync(this.pathOf(position), { force: true });
    } catch {
      // The next run meets the file again, and what it holds is harmless to resend.
    }
  }
}
