/** A file's text, or the errno that kept it from being read. */
export type TextOrErrno = string | number;

export const textIn = (answer: TextOrErrno | undefined): string | null => (typeof answer === "string" ? answer : null);

/** A process that has a DRM device open. */
export interface DrmHolder {
  pid: number;
  /** /proc/PID/comm. */
  name: TextOrErrno;
  /** 1 when it has ROCm's device open too. */
  hasKfd: number;
  /** `device` is a name in /dev/dri, and `info` the descriptor's fdinfo. */
  descriptors: { device: string; info: TextOrErrno }[];
}

export interface DrmHoldersAnswer {
  /** 0 when there is no /proc. */
  processCount: number;
  /** Processes whose descriptors the agent may not see. */
  refusedCount: number;
  /** How long after the question the descriptors were read. */
  searchSeconds: number;
  /** By pid. */
  holders: DrmHolder[];
}
