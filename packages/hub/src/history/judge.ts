import { setImmediate as yieldToEventLoop } from "node:timers/promises";
import {
  type Block,
  CodecError,
  ColumnRoom,
  decodeBlock,
  type HostEvent,
  hostEventSchema,
  implausibilityOf,
  lastSecondOf,
  limits,
  type Refused,
  USAGE_EVENT,
  type UsagePart,
  uploadedBlockSchema,
  usagePartSchema,
} from "@warpwatch/model";
import type { Delivery } from "@warpwatch/store";
import type { z } from "zod";

/** What times are acceptable, in seconds since 1970. */
export interface Bounds {
  now: number;
  oldestSample: number;
  oldestEvent: number;
}

type ValidBlock = Delivery["blocks"][number];

export interface Verdict {
  /** `index` is the block's place in the upload. */
  blocks: (ValidBlock & { index: number })[];
  events: HostEvent[];
  usage: UsagePart[];
  refused: Refused[];
}

const BLOCKS_BETWEEN_YIELDS = 100;

/** Sorts an upload's items into those that are safe to commit with other hosts' and those that never will be. */
export async function judge(upload: { blocks: unknown[]; events: unknown[] }, bounds: Bounds): Promise<Verdict> {
  const verdict: Verdict = { blocks: [], events: [], usage: [], refused: [] };
  for (const [index, item] of upload.blocks.entries()) {
    if ((index + 1) % BLOCKS_BETWEEN_YIELDS === 0) await yieldToEventLoop();
    const block = judgeBlock(item, bounds);
    if (typeof block === "string") verdict.refused.push({ what: "block", index, reason: block });
    else if (block) verdict.blocks.push({ index, ...block });
  }
  for (const [index, item] of upload.events.entries()) {
    const event = judgeEvent(item, bounds);
    if (typeof event === "string") verdict.refused.push({ what: "event", index, reason: event });
    else if ("holder" in event) verdict.usage.push(event);
    else verdict.events.push(event);
  }
  return verdict;
}

export function describeIssue({ issues: [issue] }: z.ZodError, whole: string): string {
  return `${issue?.path.join(".") || whole}: ${issue?.message}`.slice(0, limits.textLength);
}

/** Why a block with samples cannot be stored, or null. */
export function blockProblem(block: Block, { now, oldestSample }: Bounds): string | null {
  return timeProblem(lastSecondOf(block) ?? now, now, oldestSample) ?? implausibilityOf(block);
}

/** A block is judged in one go, and only its bytes are kept. */
const room = new ColumnRoom();

/** The block, the reason to refuse it, or null when it holds nothing. */
function judgeBlock(item: unknown, bounds: Bounds): ValidBlock | string | null {
  const parsed = uploadedBlockSchema.safeParse(item);
  if (!parsed.success) return describeIssue(parsed.error, "block");
  const data = Buffer.from(parsed.data.data, "base64");
  try {
    room.clear();
    const block = decodeBlock(data, room);
    if (block.columns.length === 0) return null;
    return blockProblem(block, bounds) ?? { gpuId: parsed.data.gpuId, minute: block.minute, data };
  } catch (error) {
    if (error instanceof CodecError) return error.message;
    throw error;
  }
}

function judgeEvent(item: unknown, bounds: Bounds): HostEvent | UsagePart | string {
  const parsed = hostEventSchema.safeParse(item);
  if (!parsed.success) return describeIssue(parsed.error, "event");
  if (parsed.data.kind === USAGE_EVENT) return judgeUsage(parsed.data, bounds);
  return timeProblem(parsed.data.second, bounds.now, bounds.oldestEvent) ?? parsed.data;
}

/** Parts are kept as long as samples. An older one could not be told from a resend. */
function judgeUsage({ second, gpuId, data }: HostEvent, { now, oldestSample }: Bounds): UsagePart | string {
  const { data: part, error } = usagePartSchema.safeParse(data);
  if (error) return describeIssue(error, "usage");
  if (gpuId === null) return "usage names no GPU";
  const to = second + 1 - part.endedSecondsAgo;
  return timeProblem(to - 1, now, oldestSample) ?? { gpuId, from: to - part.lengthSeconds, to, ...part };
}

function timeProblem(second: number, now: number, oldest: number): string | null {
  if (second > now + limits.futureSeconds) return `it is ${Math.ceil(second - now)} s ahead of the hub's clock`;
  return second < oldest ? "it is older than the hub's retention" : null;
}
