import { explain, ForeignFile, readGpuCode } from "@warpwatch/fatbin";
import type { GpuCode } from "@warpwatch/model";
import type { TaskContext } from "../../children";

/** What a file was found to hold. */
export interface Contents {
  code: GpuCode;
  error: string | null;
  /** It is no binary at all. */
  isForeign?: true;
}

/** Runs in a child, on the files that the agent has opened for it. */
export function readBinaries(_: null, { descriptors }: TaskContext): Contents[] {
  return descriptors.map((descriptor) => {
    try {
      return { code: readGpuCode(descriptor), error: null };
    } catch (error) {
      return { code: [], error: explain(error), ...(error instanceof ForeignFile && { isForeign: true }) };
    }
  });
}
