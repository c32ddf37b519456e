import { existsSync, readdirSync } from "node:fs";
import { fail, outputOf, succeeds } from "./run.mjs";

/** @typedef {{ what: string, apt: string, dnf: string, present: () => boolean }} Need */

/** @type {(command: string) => boolean} */
const onPath = (command) => outputOf("sh", ["-c", 'command -v "$1"', "sh", command]) !== null;

/** @type {(command: string, name?: string) => Need} */
const program = (command, name = command) => ({ what: command, apt: name, dnf: name, present: () => onPath(command) });

/** @type {Need[]} Only the agent is compiled, and only on Linux. */
export const buildNeeds =
  process.platform === "linux"
    ? [{ what: "a C++ compiler", apt: "g++", dnf: "gcc-c++", present: () => Boolean(process.env.CXX) || onPath("c++") }]
    : [];

const DEBIAN_POSTGRES = "/usr/lib/postgresql";

/** @type {Need[]} */
export const testNeeds = [
  program("curl"),
  program("openssl"),
  program("clinfo"),
  { what: "PoCL", apt: "pocl-opencl-icd", dnf: "pocl", present: () => existsSync("/etc/OpenCL/vendors/pocl.icd") },
  {
    what: "the OpenCL headers",
    apt: "opencl-c-headers",
    dnf: "opencl-headers",
    present: () => existsSync("/usr/include/CL/cl_icd.h"),
  },
  {
    what: "Chromium",
    apt: "chromium",
    dnf: "chromium",
    present: () =>
      Boolean(process.env.WARPWATCH_TEST_CHROMIUM) || ["chromium", "chromium-browser", "google-chrome"].some(onPath),
  },
  {
    what: "the PostgreSQL server",
    apt: "postgresql",
    dnf: "postgresql-server",
    present: () =>
      onPath("initdb") ||
      (existsSync(DEBIAN_POSTGRES) &&
        readdirSync(DEBIAN_POSTGRES).some((version) => existsSync(`${DEBIAN_POSTGRES}/${version}/bin/initdb`))),
  },
];

/**
 * Installs what is missing where that needs no password, and otherwise names it with the command.
 * @type {(needs: Need[]) => void}
 */
export function ensureSystemPackages(needs) {
  const missing = needs.filter(({ present }) => !present());
  if (missing.length === 0) return;
  const manager = !onPath("apt-get") && onPath("dnf") ? "dnf" : "apt-get";
  const install = [manager, "install", "-y", ...missing.map((need) => (manager === "dnf" ? need.dnf : need.apt))];
  const names = missing.map(({ what }) => what).join(", ");
  const isRoot = process.getuid?.() === 0;
  /** @type {(words: string[]) => boolean} */
  const asRoot = (words) => (isRoot ? succeeds("env", words) : succeeds("sudo", ["-n", ...words]));
  if (onPath(manager) && (isRoot || outputOf("sudo", ["-n", "true"]) !== null)) {
    console.log(`Installing ${names}`);
    if (manager === "apt-get") asRoot(["apt-get", "update"]);
    if (asRoot(install) && missing.every(({ present }) => present())) return;
  }
  fail(
    `Missing: ${names}. Install with this, or your system's equivalent, and try again:\n\n  sudo ${install.join(" ")}\n`,
  );
}
