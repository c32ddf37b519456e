import { type Image, toolkitOfPtx } from "@warpwatch/model";
import { corrupt } from "./errors";
import type { Region } from "./region";
import type { Container } from "./tally";

/** Room for a licence before the first directive. */
const HEAD_BYTES = 16_384;
const COMMENTS = /\/\/.*|\/\*[\s\S]*?(?:\*\/|$)/g;

/** PTX text as a container of one image, or null for any other file. */
export function readPtx(file: Region): Container | null {
  if (!/^[\s/.]/.test(file.text(0, 1))) return null;
  const head = file.text(0, HEAD_BYTES).replace(COMMENTS, " ").trimStart();
  const [, major, minor] = /^\.version\s+(\d\d?)\.(\d)\s/.exec(head) ?? [];
  if (major === undefined) return null;
  const [, architecture, variant] = /^\S+\s+\S+\s+\.target\s+(?:sm|compute)_([1-9]\d\d?)([af]?)[\s,]/.exec(head) ?? [];
  if (architecture === undefined) throw corrupt("its PTX names no target");
  const ptxVersion = Number(major) * 10 + Number(minor);
  return {
    images: [{ kind: "ptx", architecture: Number(architecture), variant: variant as Image["variant"], ptxVersion }],
    toolkit: toolkitOfPtx(ptxVersion),
    isEmpty: false,
    bytes: file.size,
  };
}
