import { existsSync } from "node:fs";
import { constants } from "node:os";
import { join } from "node:path";
import type { TextOrErrno } from "../../addon/drm";
import { readWhole } from "../files";

const GRANT = "Give the agent CAP_SYS_PTRACE and CAP_DAC_READ_SEARCH.";
const SHARE = "Share the host's pid namespace (--pid=host), or mount its /proc and use --root.";

/** What the agent may not see, each with what would reveal it. */
export const hidden = {
  environment: `The agent may not read this process's environment. ${GRANT}`,
  descriptors: `The agent may not see which files some processes have open. ${GRANT}`,
  byHidepid: `/proc is mounted with hidepid, which hides other users' processes. ${GRANT}`,
  byContainer: `The agent is in a container, and cannot see the processes outside it. ${SHARE}`,
  withoutProc: "There is no /proc to find processes in. With --root, mount the host's under that folder.",
};

export function isRefusal(answer: TextOrErrno | undefined): boolean {
  return answer === constants.errno.EACCES || answer === constants.errno.EPERM;
}

/** Whether the /proc under `root` leaves other users' processes out, as hidepid=2 does without CAP_SYS_PTRACE. */
export function omitsOthers(root: string): boolean {
  if (existsSync(join(root, "proc/1"))) return false;
  return /\bhidepid=/.test(readWhole(join(root, "proc/self/mounts")) ?? "");
}
