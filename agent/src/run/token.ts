import { closeSync, openSync, readSync } from "node:fs";
import { UserError } from "@warpwatch/model";
import { codeOf } from "../files";
import type { AgentSettings } from "./settings";

const LONGEST_TOKEN = 1024;

function readStart(path: string): string {
  const start = Buffer.alloc(LONGEST_TOKEN + 3);
  const descriptor = openSync(path, "r");
  try {
    return start.toString("utf8", 0, readSync(descriptor, start));
  } finally {
    closeSync(descriptor);
  }
}

/** The token for the next process, which cannot read it from a pipe or descriptor of this one. */
export function tokenToHandOver(settings: AgentSettings): string | undefined {
  const isDescriptor = /^\/(?:dev|proc\/self)\/(?:fd\/|stdin$)/.test(settings.tokenFile ?? "");
  return isDescriptor ? (readToken(settings, false) ?? undefined) : settings.token;
}

/** The enrolment token, if one was given. Its file may be removed once the host is enrolled. */
export function readToken({ token, tokenFile }: AgentSettings, isEnrolled: boolean): string | null {
  let text = token;
  try {
    text ??= tokenFile === undefined ? "" : readStart(tokenFile);
  } catch (error) {
    if (isEnrolled) return null;
    // Not the path, which may be the token itself, given to the wrong flag.
    throw new UserError(`Cannot read the file that --token-file names (${codeOf(error)}).`);
  }
  const trimmed = text.trim();
  if (trimmed.length > LONGEST_TOKEN) throw new UserError(`A token has at most ${LONGEST_TOKEN} characters.`);
  return trimmed || null;
}
