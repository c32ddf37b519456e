import { execFileSync } from "node:child_process";
import { machine } from "node:os";

export const ARCHITECTURES = ["x86_64", "aarch64"];

/** This machine cannot make a bundle. The hub works without one, and shows the message. */
export class CannotBundle extends Error {}

/**
 * @typedef {object} Target
 * @property {string} architecture
 * @property {boolean} foreign Whether it differs from this machine's.
 * @property {(name: string) => string} tool The name of the compiler or the `strip` for it.
 * @property {(program: string, args: string[]) => string} run Runs one of its programs here, for what that prints.
 */

/**
 * The hosts that a bundle is for. Another architecture takes Debian's cross tools and qemu-user.
 * @type {(architecture: string) => Target}
 */
export function targetOf(architecture) {
  const foreign = architecture !== machine();
  const triple = `${architecture}-linux-gnu`;
  return {
    architecture,
    foreign,
    tool: (name) => (foreign ? `${triple}-${name}` : name),
    run: (program, args) =>
      foreign
        ? execFileSync(`qemu-${architecture}`, ["-L", `/usr/${triple}`, program, ...args], { encoding: "utf8" })
        : execFileSync(program, args, { encoding: "utf8" }),
  };
}
