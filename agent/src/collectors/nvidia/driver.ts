import type { HostFacts } from "@warpwatch/model";
import { type Lane, loadAddon } from "../../addon";
import type { DriverAnswer, DriverQuestion } from "../../addon/nvml";
import { untrustedReason } from "../../files/trust";
import { keepIfSame } from "../changes";
import { textOrNull } from "../collector";
import type { Request } from "../lanes";
import { findLibrary } from "../libraries";
import { Chore } from "../timing";
import type { Failure } from "./diagnosis";

const SURVEY_SECONDS = 5;
/** Each try at a driver that is not there may run nvidia-modprobe. */
const RETRY_SECONDS = 10;

/** NVML as a whole: loading it, counting its GPUs and letting go of it. */
export class Driver {
  /** GPUs that can be asked. It outlasts a failed survey, since they may still answer. */
  count = 0;
  isOpen = false;
  /** The last survey, if it failed. */
  failure: Failure | null = null;
  hostFacts: Partial<HostFacts> = {};

  private lane?: Lane<DriverAnswer>;
  private asked: { question: DriverQuestion; at: number } | null = null;
  private readonly surveys = new Chore(SURVEY_SECONDS);
  private readonly retries = new Chore(RETRY_SECONDS);

  /** How long the driver has owed an answer, or null. */
  silentSeconds(now: number): number | null {
    return this.asked && now - this.asked.at;
  }

  survey(now: number): Request[] {
    if (this.asked || !(this.isOpen ? this.surveys : this.retries).claim(now)) return [];
    const path = this.isOpen ? null : findLibrary("libnvidia-ml.so.1");
    const untrusted = path && untrustedReason(path);
    if (!untrusted) return this.ask("survey", now);
    this.failure = { untrusted };
    return [];
  }

  /** Only when no GPU is being asked. */
  shutDown(now: number): Request[] {
    if (this.asked) return [];
    this.isOpen = false;
    this.count = 0;
    this.retries.reset();
    return this.ask("shutdown", now);
  }

  takeAnswer(now: number): void {
    const answer = this.asked && this.lane?.take();
    if (!answer) return;
    const wasSurvey = this.asked?.question === "survey";
    this.asked = null;
    this.failure = wasSurvey && answer.count === undefined ? answer : null;
    if (answer.count === undefined) return;
    this.surveys.done(now);
    this.isOpen = true;
    this.count = answer.count;
    const { driverVersion, cudaVersion: cuda } = answer;
    this.hostFacts = keepIfSame(this.hostFacts, {
      driverVersion: textOrNull(driverVersion),
      cudaVersion: cuda ? `${Math.floor(cuda / 1000)}.${Math.floor((cuda % 1000) / 10)}` : null,
    });
  }

  isStuck(): boolean {
    return this.lane?.isBusy() ?? false;
  }

  close(): void {
    this.lane?.close();
  }

  private ask(question: DriverQuestion, now: number): Request[] {
    this.lane ??= loadAddon().openNvmlDriverLane();
    this.asked = { question, at: now };
    return [{ lane: this.lane, question: [question] }];
  }
}
