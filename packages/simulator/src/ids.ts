import { createHash } from "node:crypto";

/** Ids come from names alone, so that a second run, with any seed, is the same fleet. */
export const digestOf = (...parts: (string | number)[]): string =>
  createHash("sha256")
    .update(["simulated", ...parts].join("/"))
    .digest("hex");

export const uuidOf = (...parts: (string | number)[]): string =>
  digestOf(...parts).replace(/^(.{8})(.{4})(.{4})(.{4})(.{12}).*/, "$1-$2-$3-$4-$5");

export const nvidiaIdOf = (hostName: string, index: number): string => `GPU-${uuidOf(hostName, index)}`;
