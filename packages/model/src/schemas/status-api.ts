import { z } from "zod";
import { timeSchema } from "./fields";
import { settingsSchema } from "./fleet-api";

const namedHostSchema = z.object({ id: z.string(), name: z.string() });

export const laggingHostSchema = namedHostSchema.extend({ behindSeconds: z.int() });
export type LaggingHost = z.infer<typeof laggingHostSchema>;

/** What a hub knows only of itself. */
export const hubVitalsSchema = z.object({
  version: z.string(),
  startedAt: timeSchema,
  agents: z.int(),
  /** One for each host and each GPU, over the last minute. */
  samplesPerSecond: z.number().nullable(),
  /** Received, and not yet committed. */
  uploadsWaiting: z.int(),
  /** Told to try again since the hub started, because the database was busy or down. */
  uploadsDeferred: z.int(),
  eventLoopDelaySeconds: z.number().nullable(),
  residentMemoryBytes: z.number(),
  /** The link to Redis; "none" when the hub was given none. */
  redis: z.enum(["none", "up", "down"]),
});
export type HubVitals = z.infer<typeof hubVitalsSchema>;

export const capacitySchema = z.object({
  database: settingsSchema.shape.database,
  /** Those of the hosts in service, online or not. */
  gpus: z.int(),
  /** What the embedded database carries. Null with PostgreSQL. */
  maxGpus: z.int().nullable(),
  outgrown: z.boolean(),
});
export type Capacity = z.infer<typeof capacitySchema>;

const tierUseSchema = z.object({
  /** "other" is everything but samples: events, jobs, results, alerts and settings. */
  tier: z.enum(["seconds", "minutes", "hours", "other"]),
  bytes: z.number(),
  keptDays: z.number().nullable(),
  /** Over the last day. Null until there are three hours of readings, and some growth in them. */
  growthBytesPerDay: z.number().nullable(),
  /** The most that it will hold at this growth and retention. */
  levelBytes: z.number().nullable(),
});
export type TierUse = z.infer<typeof tierUseSchema>;

const diskUseSchema = z.object({
  tiers: z.array(tierUseSchema),
  bytes: z.number(),
  growthBytesPerDay: z.number().nullable(),
  /** With "other" at its present size. */
  levelBytes: z.number().nullable(),
  /** Of the embedded database's file system. A server's is out of the hub's sight. */
  freeBytes: z.number().nullable(),
  /** Whether the disk fills before retention levels the database off. */
  willFill: z.boolean().nullable(),
  fullAt: timeSchema.nullable(),
});
export type DiskUse = z.infer<typeof diskUseSchema>;

const agentVersionSchema = z.object({
  version: z.string().nullable(),
  hosts: z.int(),
  /** Against the hub that answers. */
  standing: z.enum(["behind", "same", "ahead"]).nullable(),
  /** The first few, by name. */
  examples: z.array(namedHostSchema),
});
export type AgentVersion = z.infer<typeof agentVersionSchema>;

export const hubStatusSchema = z.object({
  at: timeSchema,
  version: z.string(),
  capacity: capacitySchema,
  ingest: z.object({
    hosts: z.int(),
    hostsOnline: z.int(),
    samplesPerSecond: z.number().nullable(),
    /** Blocks and events refused for good, from the hosts in service since they enrolled. */
    refusedCount: z.int(),
    mostRefused: z.array(namedHostSchema.extend({ refusedCount: z.int() })),
  }),
  lag: z.object({
    /** How far the stored history of the worst connected host is behind the present. */
    behindSeconds: z.int().nullable(),
    /** Connected hosts that are further behind than their uploads explain, and the worst of them. */
    lateHosts: z.int().nullable(),
    worstHosts: z.array(laggingHostSchema),
    uploadsWaiting: z.int().nullable(),
    /** Hours of single series that have ended and are still to be summarised, and the start of the oldest. */
    rollupsDue: z.int(),
    oldestRollupDueAt: timeSchema.nullable(),
  }),
  disk: diskUseSchema,
  agentVersions: z.array(agentVersionSchema),
  /** Those that hold a lease. Vitals are null for one that has not reported lately, and so are the sums over hubs. */
  hubs: z.array(z.object({ id: z.string(), answering: z.boolean(), vitals: hubVitalsSchema.nullable() })),
  backup: z.object({
    latest: z.object({ at: timeSchema, bytes: z.number() }).nullable(),
    /** Why the daily backup last failed. */
    problem: z.string().nullable(),
  }),
});
export type HubStatus = z.infer<typeof hubStatusSchema>;
