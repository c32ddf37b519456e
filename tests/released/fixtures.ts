import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { brotliCompressSync, brotliDecompressSync, constants } from "node:zlib";
import { expect } from "vitest";
import { apiAt } from "../support/api";
import type { TestHub } from "../support/hub";
import { repositoryRoot, scratchFolder } from "../support/processes";

export const releasesFolder = join(repositoryRoot, "tests/released");
const MOST_BYTES = 2 ** 28;

export interface Expected {
  recordedAt: string;
  user: { name: string; password: string };
  apiToken: string;
  enrolmentToken: string;
  machine: { name: string; machineId: string; boardId: string; gpuId: string };
  /** The agent's power, as [second, watts]: what it uploaded in the conversation, and all that its spool holds. */
  uploaded: [number, number][];
  spooled: [number, number][];
  /** Part of what the API answers, by path. */
  answers: Record<string, object>;
}

export interface Message {
  from: "agent" | "hub";
  text: string;
}

export function pack(folder: string, name: string, file: string) {
  const tar = execFileSync("tar", ["-c", "--numeric-owner", "-C", folder, name], { maxBuffer: MOST_BYTES });
  const params = { [constants.BROTLI_PARAM_QUALITY]: 9, [constants.BROTLI_PARAM_LGWIN]: 24 };
  writeFileSync(file, brotliCompressSync(tar, { params }));
}

/** Into a scratch folder. */
export function unpack(file: string) {
  const folder = scratchFolder();
  execFileSync("tar", ["-x", "--no-same-owner", "-C", folder], { input: brotliDecompressSync(readFileSync(file)) });
  return folder;
}

export async function expectFleet(hub: TestHub, { user, apiToken, answers }: Expected) {
  expect((await hub.signIn(user.name, user.password)).response.ok).toBe(true);
  const api = apiAt(hub.url, { authorization: `Bearer ${apiToken}` });
  for (const [path, answer] of Object.entries(answers)) expect(await api.get(path), path).toMatchObject(answer);
}
