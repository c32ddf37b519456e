import { existsSync } from "node:fs";
import { join } from "node:path";
import { listFolder, readLink, readValue } from "../files";

/** The kernel gives its first PID namespace this fixed number. */
const HOST_NAMESPACE = "pid:[4026531836]";
const MOST_DESCRIPTORS = 1024;

/** Whether the /proc under `root` numbers processes as the host, and so as the driver, does. */
export function showsHostPids(root: string): boolean {
  const at = (path: string): string => join(root, path);
  // Kernel threads appear only in the host's /proc, wherever that is mounted.
  if (readValue(at("proc/2/comm")) === "kthreadd") return true;
  const namespace = readLink(at("proc/1/ns/pid")) ?? readLink(at("proc/self/ns/pid"));
  if (namespace) return namespace === HOST_NAMESPACE;
  return !existsSync(at(".dockerenv")) && !existsSync(at("run/.containerenv"));
}

/** Whether the process with this folder in /proc has a GPU open. /dev/dxg is WSL's. */
export function holdsGpu(folder: string): boolean {
  return listFolder(`${folder}/fd`)
    .sort((a, b) => Number(a) - Number(b))
    .slice(0, MOST_DESCRIPTORS)
    .some((descriptor) => /^\/dev\/(?:nvidia|dxg)/.test(readLink(`${folder}/fd/${descriptor}`) ?? ""));
}
