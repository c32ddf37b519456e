import { rootCertificates } from "node:tls";
import {
  AGENT_NAMESPACE,
  type AgentToHub,
  type Frame,
  type Hello,
  type HubToAgent,
  type ProgressMessage,
  type Refusal,
  type RunsAnswer,
  type RunsReport,
  type Upload,
  type UploadAnswer,
  type Welcome,
} from "@warpwatch/model";
import { Manager, type Socket } from "socket.io-client";
import type { HubAddress } from "./hub-address";
import { isClock, isRefusal, isRunsAnswer, isUploadAnswer, isWelcome } from "./soundness";
import { FrameTransport } from "./transport";

/** The part of the handshake that says who the host is. */
export type Credentials = Pick<
  Hello,
  "secret" | "enrolmentToken" | "name" | "labels" | "hardware" | "bootId" | "simulated"
>;

/** Why a connection ended: the hub's word, or a fault on the way. */
export type Ending = Refusal | Error;

/** One connection to a hub, as far as runs need it. */
export interface RunsLine {
  ended: Promise<unknown>;
  /** Null when the connection has ended. */
  report(report: RunsReport): Promise<RunsAnswer | null>;
  tell(progress: ProgressMessage): void;
  onNews(hear: () => void): void;
}

// With the longest back-off, the first bounds how long a hub that is back goes unnoticed.
const OPEN_MILLISECONDS = 6000;
const ANSWER_MILLISECONDS = 20_000;
const UPLOAD_MILLISECONDS = 60_000;

const invalidAnswer = (): Error => new Error("Invalid answer");

/** Starts to connect, and leaves any second try to the caller. */
export function managerFor({ url, ca }: HubAddress): Manager {
  return new Manager(url.origin, {
    path: `${url.pathname.replace(/\/+$/, "")}/socket.io`,
    transports: [FrameTransport],
    reconnection: false,
    timeout: OPEN_MILLISECONDS,
    rejectUnauthorized: true,
    ...(ca === null ? {} : { ca: [...rootCertificates, ca] }),
  });
}

/** One socket to a hub, from the handshake to its end. It never reconnects. */
export class Connection {
  readonly socket: Socket<HubToAgent, AgentToHub>;
  readonly ended: Promise<Ending>;
  /** Null when the connection ends first. */
  readonly welcomed: Promise<Welcome | null>;
  isOpen = true;
  private settle: (ending: Ending) => void = () => {};

  constructor(hub: HubAddress, hello: Hello) {
    this.socket = managerFor(hub).socket(AGENT_NAMESPACE, { auth: hello });
    this.ended = new Promise((resolve) => {
      this.settle = resolve;
    });
    const deadline = setTimeout(() => this.end(new Error("timeout")), ANSWER_MILLISECONDS);
    this.welcomed = new Promise<Welcome | null>((resolve) => {
      this.socket.once("welcome", (welcome) => (isWelcome(welcome) ? resolve(welcome) : this.end(invalidAnswer())));
      void this.ended.then(() => resolve(null));
    }).finally(() => clearTimeout(deadline));
    this.socket
      .on("connect_error", (error: Error & { data?: unknown }) => this.end(isRefusal(error.data) ? error.data : error))
      .on("refused", (refusal) => this.end(isRefusal(refusal) ? refusal : new Error("refused")))
      .on("disconnect", (reason) => this.end(new Error(reason)))
      .on("alive", (answer) => typeof answer === "function" && answer());
  }

  sendFrame(frame: Frame): void {
    const { transport } = this.socket.io.engine;
    if (this.isOpen && transport instanceof FrameTransport && transport.writable) transport.sendFrame(frame);
    else this.socket.emit("frame", frame);
  }

  /** The hub's clock in milliseconds. Null when the connection has ended, as it does when no answer comes. */
  askClock(): Promise<number | null> {
    return this.answerTo<number>(() => this.socket.timeout(ANSWER_MILLISECONDS).emitWithAck("clock"), isClock);
  }

  /** Null as for `askClock`. */
  upload(upload: Upload): Promise<UploadAnswer | null> {
    return this.answerTo(() => this.socket.timeout(UPLOAD_MILLISECONDS).emitWithAck("upload", upload), isUploadAnswer);
  }

  runsLine(): RunsLine {
    const { socket, ended } = this;
    return {
      ended,
      report: (report) =>
        this.answerTo(() => socket.timeout(UPLOAD_MILLISECONDS).emitWithAck("runs", report), isRunsAnswer),
      tell: (progress) => void socket.emit("runProgress", progress),
      onNews: (hear) => void socket.on("runsChanged", hear),
    };
  }

  end(ending: Ending): void {
    if (!this.isOpen) return;
    this.isOpen = false;
    this.settle(ending);
    this.socket.disconnect();
  }

  private async answerTo<Answer>(
    ask: () => Promise<Answer>,
    isSound: (answer: Answer) => boolean,
  ): Promise<Answer | null> {
    if (!this.isOpen) return null;
    const answer = await ask().catch(() => null);
    if (answer !== null && answer !== undefined && isSound(answer)) return answer;
    this.end(answer === null ? new Error("timeout") : invalidAnswer());
    return null;
  }
}
