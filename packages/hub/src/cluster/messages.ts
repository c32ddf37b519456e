import { z } from "zod";

const placeSchema = z.object({ hostId: z.string(), gpuId: z.string().nullable() });
/** A host's own series, or one of its GPUs'. */
export type Place = z.infer<typeof placeSchema>;

const messageSchema = z.discriminatedUnion("kind", [
  /** All the hosts that the sender's browsers are watching. */
  z.object({ kind: z.literal("watching"), hostIds: z.array(z.string()) }),
  z.object({ kind: z.literal("pulse"), hostId: z.string(), pulse: z.string() }),
  /** Asks one hub for what its live windows hold of a range of seconds. */
  z.object({
    kind: z.literal("ask"),
    of: z.string(),
    id: z.string(),
    places: z.array(placeSchema),
    range: z.object({ from: z.number(), to: z.number() }),
  }),
  /** The blocks of each place that was asked for, in base64. */
  z.object({ kind: z.literal("answer"), id: z.string(), blocks: z.array(z.array(z.string())) }),
]);
export type Message = z.infer<typeof messageSchema>;
export type MessageOf<Kind extends Message["kind"]> = Extract<Message, { kind: Kind }>;

export const MESSAGES_VERSION = 1;

/** What hubs say to each other through Redis. One that a release cannot read is ignored. */
export const envelopeSchema = z.object({
  version: z.literal(MESSAGES_VERSION),
  from: z.string(),
  message: messageSchema,
});

/** False when the message was dropped. */
export type Send = (message: Message) => boolean;
