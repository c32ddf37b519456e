import { setTimeout as sleep } from "node:timers/promises";
import { factsMessageSchema, type Hello, limits, statusSchema, type UploadAnswer } from "@warpwatch/model";
import type { Socket } from "socket.io";
import type { z } from "zod";
import type { HistoryService } from "../history";
import { HttpProblem } from "../http/problem";
import { limitTraffic } from "../http/sockets";
import { addSecond } from "../load/damping";
import type { Log } from "../log";
import type { Fleet, FleetHost } from "./fleet";
import { frameReader, type ReadFrame } from "./frame-reader";
import { sampleOf } from "./latest-sample";
import { WINDOW_SECONDS } from "./live-window";
import { LiveWindows } from "./live-windows";
import { sharingParts } from "./sharing";
import type { LatestSample } from "./summary";

const ALIVE_DEADLINE_MS = 4000;
/** Uploads are paced only by their answers, and one that is not committed could be answered at once. */
const REFUSAL_PAUSE_MS = 200;

interface ConnectionParts {
  fleet: Fleet;
  history: HistoryService;
  log: Log;
}

/** One agent's messages. Whatever they say, they reach only the host that its secret stands for. */
export class AgentConnection {
  readonly windows = new LiveWindows();
  readonly hello: Pick<Hello, "capabilities" | "instanceId" | "spoolId">;
  /** In seconds since 1970. */
  readonly connectedAt = Date.now() / 1000;
  private hasStatus = false;
  private order: { revision: number; gpuIds: string[]; sample?: LatestSample } | null = null;
  private lastSecond = 0;
  private uploading = false;

  constructor(
    readonly socket: Socket,
    readonly host: FleetHost,
    { layouts, capabilities, instanceId, spoolId }: Hello,
    private readonly parts: ConnectionParts,
  ) {
    this.hello = { capabilities, instanceId, spoolId };
    const refund = limitTraffic(socket);
    const readFrame = frameReader(layouts);
    socket.onAny(() => {
      host.summary.lastSeenAt = Date.now();
    });
    socket.on("clock", (answer: unknown) => typeof answer === "function" && answer(Date.now()));
    socket.on("frame", (frame: unknown) => {
      const problem = this.takeFrame(readFrame(frame));
      if (problem) this.complain(`frame: ${problem}`);
    });
    this.onValid("status", statusSchema, (status) => {
      this.hasStatus = true;
      parts.fleet.setStatus(host, sharingParts(host.summary.status, status));
    });
    this.onValid("facts", factsMessageSchema, ({ revision, ...facts }) => {
      this.order = { revision, gpuIds: facts.gpus.map(({ id }) => id) };
      for (const id of host.summary.loads.keys()) if (!this.order.gpuIds.includes(id)) host.summary.loads.delete(id);
      parts.fleet.setFacts(host, facts);
    });
    socket.on("upload", async (upload: unknown, answer: unknown) => {
      if (typeof answer !== "function") return this.complain("upload: needs an acknowledgement callback");
      // The hub's answers already pace a backlog.
      if (!this.uploading) refund();
      answer(await this.takeUpload(upload));
    });
  }

  /** Until then, the host's summary is partly that of an earlier connection. */
  get isDescribed(): boolean {
    return this.hasStatus && this.order !== null;
  }

  /** Whether an agent is really there: a host that lost power leaves a socket that only looks open. */
  isAlive(): Promise<boolean> {
    return this.socket
      .timeout(ALIVE_DEADLINE_MS)
      .emitWithAck("alive")
      .then(
        () => true,
        () => false,
      );
  }

  private onValid<Message>(event: string, schema: z.ZodType<Message>, take: (message: Message) => void): void {
    this.socket.on(event, (message: unknown) => {
      const parsed = schema.safeParse(message);
      if (parsed.success) take(parsed.data);
      else this.complain(`${event}: ${HttpProblem.invalid(parsed.error, "message").message}`);
    });
  }

  /** Returns what is wrong with the frame, or null. */
  private takeFrame(frame: ReadFrame | null): string | null {
    if (!frame) return "must be [second, revision, host row, GPU rows], rows of integers or null";
    const { second } = frame;
    const { order } = this;
    if (order?.revision !== frame.revision || order.gpuIds.length !== frame.gpus.length) {
      return "must follow the latest facts, in revision and number of GPUs";
    }
    const now = Date.now() / 1000;
    if (second > now + limits.futureSeconds) return "is ahead of the hub's clock";
    if (second < now - WINDOW_SECONDS) return "is too far behind the hub's clock to be live";
    // A last second in the future means that the hub's clock has been put back since.
    if (second <= this.lastSecond && this.lastSecond <= now + limits.futureSeconds) return null;
    this.lastSecond = second;
    const sample = sampleOf(frame, order.gpuIds, order.sample);
    order.sample = sample;
    this.windows.put(sample);
    addSecond(this.host.summary.loads, second, sample.gpus);
    this.parts.fleet.setSample(this.host, sample);
    return null;
  }

  private async takeUpload(upload: unknown): Promise<UploadAnswer> {
    if (this.uploading) return { ok: false, retry: true, error: "Wait for the answer to one upload before the next." };
    const { fleet, history, log } = this.parts;
    this.uploading = true;
    try {
      const answer = await history.accept(this.host.row.id, this.hello.spoolId, upload);
      if (!answer.ok) await sleep(REFUSAL_PAUSE_MS);
      const refused = answer.ok ? answer.refused : [];
      if (refused.length > 0 && fleet.host(this.host.row.id)) {
        log.warn(
          { host: this.host.row.name, count: refused.length, first: refused[0]?.reason },
          "refused uploaded data",
        );
        fleet.setRow({ ...this.host.row, refusedCount: this.host.row.refusedCount + refused.length });
      }
      return answer;
    } catch (error) {
      return { ok: false, retry: true, error: HttpProblem.from(error, log).message };
    } finally {
      this.uploading = false;
    }
  }

  private complain(message: string): void {
    this.socket.emit("problem", message);
  }
}
