import { existsSync, lstatSync, readFileSync, readlinkSync, type Stats, statSync } from "node:fs";
import { dirname, isAbsolute, join, resolve } from "node:path";
import { codeOf } from "./index";

const GROUP_WRITES = 0o020;
const OTHERS_WRITE = 0o002;
const STICKY = 0o1000;
/** The kernel's own limit. */
const MAX_SYMLINKS = 40;

/** In a rootless container the host's root, who owns the driver, shows as this, like every user from outside. */
const UNMAPPED_UID = 65_534;

function isUnmapped(uid: number): boolean {
  if (uid !== UNMAPPED_UID || !existsSync("/proc/self/uid_map")) return false;
  return !/^\s*0\s+0\s+4294967295\s*$/.test(readFileSync("/proc/self/uid_map", "latin1"));
}

function whoElseWrites(stats: Stats, isSearched = false): string | null {
  const self = process.geteuid?.() ?? 0;
  if (stats.uid !== 0 && stats.uid !== self && !isUnmapped(stats.uid)) return `belongs to user ${stats.uid}`;
  // A link's mode means nothing. In a sticky folder only an entry's owner replaces it, and the entry is judged next.
  if (stats.isSymbolicLink() || (stats.isDirectory() && stats.mode & STICKY && !isSearched)) return null;
  if (stats.mode & OTHERS_WRITE) return "can be written by anyone";
  // Root's group is no exception: containers put users in it, and an ACL's grants show in the group's bits.
  const isPrivateGroup = self !== 0 && stats.uid === self && stats.gid === self;
  return stats.mode & GROUP_WRITES && !isPrivateGroup ? `can be written by group ${stats.gid}` : null;
}

/**
 * Why the agent must not run or load `path`, or null: someone other than root and the agent's own user could replace
 * it, a symlink that leads to it, or a folder above either.
 */
export function untrustedReason(path: string): string | null {
  const remaining = (isAbsolute(path) ? path : `${process.cwd()}/${path}`).split("/");
  let reached = "/";
  let symlinks = 0;
  for (let name = remaining.shift(); name !== undefined; name = remaining.shift()) {
    reached = join(reached, name);
    try {
      const stats = lstatSync(reached);
      const reason = whoElseWrites(stats);
      if (reason) return `${reached} ${reason}`;
      if (!stats.isSymbolicLink()) continue;
      if (++symlinks > MAX_SYMLINKS) return `${path} leads through too many symlinks`;
      const target = readlinkSync(reached);
      remaining.unshift(...target.split("/"));
      reached = isAbsolute(target) ? "/" : dirname(reached);
    } catch (error) {
      return `${reached} cannot be examined (${codeOf(error)})`;
    }
  }
  return null;
}

/** The same for a folder that is searched or a file that is missing, where adding is enough, as anyone may in /tmp. */
export function untrustedPlaceReason(path: string): string | null {
  let place = resolve(path);
  while (!existsSync(place) && place !== "/") place = dirname(place);
  try {
    const reason = whoElseWrites(statSync(place), true);
    return untrustedReason(place) ?? (reason && `${place} ${reason}`);
  } catch (error) {
    return `${place} cannot be examined (${codeOf(error)})`;
  }
}
