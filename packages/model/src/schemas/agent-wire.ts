import { z } from "zod";
import { MAX_SCALE_EXPONENT } from "../block/scale";
import type { Ledger } from "../inventory/ledger";
import { limits } from "../limits";
import type { Refusal } from "../protocol";
import type { Row } from "../readings";
import { factsSchema } from "./facts";
import { countSchema, hostText, idSchema, labelsSchema, nameSchema, orUnknown, secondSchema } from "./fields";
import type { RunsToAgent, RunsToHub } from "./runs-wire";
import type { Status } from "./status";

const layoutSchema = z
  .array(
    z.object({
      number: z.int().min(1).max(limits.metricNumber),
      scale: z.object({
        base: z.literal([2, 10]),
        exponent: z.int().min(-MAX_SCALE_EXPONENT).max(MAX_SCALE_EXPONENT),
      }),
    }),
  )
  .max(limits.metricsPerSeries);

/** The handshake's `auth`. */
export const helloSchema = z.object({
  protocol: z.int().min(1),
  capabilities: z.array(hostText()).max(64).default([]),
  agentVersion: hostText(),
  /** The agent makes it and saves it before enrolling, so that an enrolment can be repeated safely. */
  secret: z.string().min(32).max(256),
  /** Used only when the hub does not know the secret. */
  enrolmentToken: orUnknown(z.string().max(1024)),
  name: nameSchema,
  labels: labelsSchema.default({}),
  /** Digests of what survives a reinstall: GPU UUIDs, the board's UUID, permanent MAC addresses. */
  hardware: z.array(idSchema).max(limits.hardwareIds),
  bootId: idSchema,
  /** New for each run of the agent. */
  instanceId: idSchema,
  spoolId: idSchema,
  layouts: z.object({ host: layoutSchema, gpu: layoutSchema }),
  simulated: z.boolean().default(false),
});
export type Hello = z.infer<typeof helloSchema>;

export interface Welcome {
  protocol: number;
  capabilities: string[];
  hostId: string;
  /** The last `through` that the database holds for this spool. The agent sends everything after it. */
  storedThrough: number | null;
  /** For a new spool of a host that the hub knows: the facts from which its timeline goes on. */
  ledger?: Ledger;
  /** Asks the agent to keep its backlog this long, while the rest of a large fleet returns. */
  uploadAfterSeconds?: number;
}

/** Frames name the revision of the facts whose GPU order they follow. */
export const factsMessageSchema = factsSchema.extend({ revision: countSchema });
export type FactsMessage = z.infer<typeof factsMessageSchema>;

/** Second since 1970 on the hub's clock, revision of the facts, the host's row, and a row or null per GPU. */
export type Frame = [second: number, revision: number, host: Row, gpus: (Row | null)[]];

export const hostEventSchema = z.object({
  /** Unique in its spool, and the same each time the event is sent. */
  sequence: countSchema,
  second: secondSchema,
  /** docs/delivery.md and docs/inventory.md list the kinds. Others are kept as they come. */
  kind: idSchema,
  gpuId: orUnknown(idSchema),
  data: z
    .record(hostText(), z.union([hostText(limits.detailLength), z.number(), z.boolean(), z.null()]))
    .refine((data) => JSON.stringify(data).length <= limits.eventDataBytes, `over ${limits.eventDataBytes} bytes`),
});
export type HostEvent = z.infer<typeof hostEventSchema>;

export const uploadedBlockSchema = z.object({
  /** Null for the host's own series. */
  gpuId: idSchema.nullable(),
  /** An encoded block, in base64. */
  data: z.base64(),
});
export type UploadedBlock = z.infer<typeof uploadedBlockSchema>;

/** Blocks and events are judged one by one, so that a bad one costs only itself. */
export const uploadEnvelopeSchema = z.object({
  blocks: z.array(z.unknown()).max(limits.blocksPerUpload),
  events: z.array(z.unknown()).max(limits.eventsPerUpload).default([]),
  through: countSchema.nullable(),
});

export interface Upload {
  blocks: UploadedBlock[];
  events: HostEvent[];
  /** With this upload, the hub has everything up to this spool position. Null for data sent out of turn. */
  through: number | null;
}

export interface Refused {
  what: "block" | "event";
  index: number;
  reason: string;
}

/** `ok` means committed; what is listed as refused is refused for good. */
export type UploadAnswer = { ok: true; refused: Refused[] } | { ok: false; retry: boolean; error: string };

export interface AgentToHub extends RunsToHub {
  /** Answers with the hub's clock, in milliseconds since 1970. */
  clock(answer: (hubMilliseconds: number) => void): void;
  facts(facts: FactsMessage): void;
  status(status: Status): void;
  frame(frame: Frame): void;
  /** One at a time: the next waits for the answer. */
  upload(upload: Upload, answer: (answer: UploadAnswer) => void): void;
}

export interface HubToAgent extends RunsToAgent {
  welcome(welcome: Welcome): void;
  /** The hub closes the socket after it. */
  refused(refusal: Refusal): void;
  /** A message that has no answer was ignored, for this reason. */
  problem(message: string): void;
  /** Sent after the welcome and on each change: for how many more seconds to let go of the driver. 0 ends that. */
  release(seconds: number): void;
  /** Tells a live agent from the dead socket of a host that has restarted. */
  alive(answer: () => void): void;
}
