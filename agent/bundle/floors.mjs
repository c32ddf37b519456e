import { execFileSync, spawnSync } from "node:child_process";

/** What any Linux with glibc and a C++ runtime has. Official builds of Node.js need no more. */
const BASE_LIBRARY = /^(lib(c|m|dl|rt|pthread|stdc\+\+|gcc_s|atomic)|ld-linux[\w-]*)\.so\.\d+$/;

/** What Red Hat Enterprise Linux 8 has. */
const RELEASE_FLOORS = { glibc: "2.28", libstdcxx: "3.4.25" };

/**
 * @typedef {object} Needs
 * @property {string} glibc The oldest glibc that loads the files.
 * @property {string} libstdcxx The newest GLIBCXX symbol version that they use.
 * @property {string[]} extraLibraries What a base system would lack.
 * @property {string[]} searchPaths Absolute folders that they would load libraries from, before the system's.
 */

/** @type {(left: string, right: string) => number} */
export const compareVersions = (left, right) => left.localeCompare(right, "en", { numeric: true });

/** @type {(text: string, pattern: RegExp) => string[]} */
const captures = (text, pattern) => [...text.matchAll(pattern)].map(([, found = ""]) => found);

/** @type {(versions: string[]) => string} */
const newest = (versions) => versions.reduce((left, right) => (compareVersions(left, right) < 0 ? right : left));

const englishOutput = { encoding: /** @type {const} */ ("utf8"), env: { ...process.env, LC_ALL: "C" } };

/**
 * Null for a file that is no program of an architecture that the agent runs on.
 * @type {(file: string) => string | null}
 */
export function readArchitecture(file) {
  const header = spawnSync("readelf", ["--file-header", file], englishOutput).stdout;
  if (/Machine:.*X86-64/.test(header)) return "x86_64";
  return /Machine:.*AArch64/.test(header) ? "aarch64" : null;
}

/**
 * What ELF files need of a host, together.
 * @param {string[]} files
 * @returns {Needs}
 */
export function readNeeds(files) {
  const listing = execFileSync("readelf", ["--wide", "--dynamic", "--version-info", ...files], {
    ...englishOutput,
    maxBuffer: 64 * 2 ** 20,
  });
  // Packed relocations have a name in place of a number.
  const packedRelocations = listing.includes("Name: GLIBC_ABI_DT_RELR") ? ["2.36"] : [];
  return {
    glibc: newest(["2.2", ...packedRelocations, ...captures(listing, /Name: GLIBC_([\d.]+)/g)]),
    libstdcxx: newest(["3.4", ...captures(listing, /Name: GLIBCXX_([\d.]+)/g)]),
    extraLibraries: captures(listing, /\(NEEDED\).*\[(.+)\]/g).filter((library) => !BASE_LIBRARY.test(library)),
    searchPaths: captures(listing, /\(R(?:UN)?PATH\).*\[(.+)\]/g)
      .flatMap((paths) => paths.split(":"))
      .filter((path) => path.startsWith("/")),
  };
}

/** @type {(needs: Needs) => void} */
export function checkRelease(needs) {
  for (const library of /** @type {const} */ (["glibc", "libstdcxx"])) {
    if (compareVersions(needs[library], RELEASE_FLOORS[library]) > 0) {
      throw new Error(
        `It needs ${library} ${needs[library]}, and a release may need ${RELEASE_FLOORS[library]} at most.`,
      );
    }
  }
  // Whoever could make that folder on a host would run code with the agent's capabilities.
  if (needs.searchPaths.length > 0) throw new Error(`It would load libraries from ${needs.searchPaths.join(", ")}.`);
}
