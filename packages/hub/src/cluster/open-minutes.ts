import { randomUUID } from "node:crypto";
import { type Block, decodeBlock, encodeBlock, groupBy } from "@warpwatch/model";
import type { Agents } from "../fleet/agents";
import type { Fleet } from "../fleet/fleet";
import { WINDOW_SECONDS } from "../fleet/live-window";
import type { Ownership } from "../fleet/ownership";
import type { MessageOf, Place, Send } from "./messages";

/** A chart then goes without its last minute, rather than wait for a hub that has died. */
const ANSWER_MS = 1500;

type Range = MessageOf<"ask">["range"];

interface OpenMinutesParts {
  fleet: Fleet;
  agents: Agents;
  ownership: Ownership;
  send: Send;
}

const keyOf = ({ hostId, gpuId }: Place): string => `${hostId}/${gpuId ?? ""}`;

/** Fetches the seconds that are not stored yet from the hubs that hold them, and answers such requests. */
export class OpenMinutes {
  private readonly asked = new Map<string, (blocks: string[][]) => void>();

  constructor(private readonly parts: OpenMinutesParts) {}

  /** Resolves with what stands for `Agents.liveBlocks` in one read of these places. */
  async of(places: readonly Place[], { from, to }: Range): Promise<Agents["liveBlocks"]> {
    const { fleet, agents, ownership } = this.parts;
    const ownerOf = ({ hostId }: Place): string => fleet.host(hostId)?.row.ownerHubId ?? "";
    const isRecent = to > Date.now() / 1000 - WINDOW_SECONDS;
    const remote = isRecent ? places.filter((place) => ownership.isPeer(ownerOf(place))) : [];
    // A read widens its range to whole steps.
    const range = { from: from - WINDOW_SECONDS, to: to + WINDOW_SECONDS };
    const answers = await Promise.all([...groupBy(remote, ownerOf)].map(([hub, own]) => this.ask(hub, own, range)));
    const fetched = new Map(answers.flat());
    return (hostId, gpuId, first, end) => [
      ...agents.liveBlocks(hostId, gpuId, first, end),
      ...(fetched.get(keyOf({ hostId, gpuId })) ?? []).filter(
        ({ minute }) => minute * 60 >= first && minute * 60 < end,
      ),
    ];
  }

  answer({ id, places, range }: MessageOf<"ask">): void {
    const { agents, send } = this.parts;
    const blocks = places.map(({ hostId, gpuId }) =>
      agents
        .liveBlocks(hostId, gpuId, range.from, range.to)
        .map((block) => Buffer.from(encodeBlock(block)).toString("base64")),
    );
    send({ kind: "answer", id, blocks });
  }

  hearAnswer({ id, blocks }: MessageOf<"answer">): void {
    this.asked.get(id)?.(blocks);
  }

  private async ask(hubId: string, places: Place[], range: Range): Promise<[key: string, blocks: Block[]][]> {
    const id = randomUUID();
    if (!this.parts.send({ kind: "ask", of: hubId, id, places, range })) return [];
    let deadline: NodeJS.Timeout | undefined;
    const blocks = await new Promise<string[][]>((resolve) => {
      this.asked.set(id, resolve);
      deadline = setTimeout(resolve, ANSWER_MS, []);
    });
    clearTimeout(deadline);
    this.asked.delete(id);
    return places.map((place, index) => [keyOf(place), (blocks[index] ?? []).flatMap(readBlock)]);
  }
}

/** A hub of a newer release may write a codec that this one lacks. */
function readBlock(base64: string): Block[] {
  try {
    return [decodeBlock(Buffer.from(base64, "base64"))];
  } catch {
    return [];
  }
}
