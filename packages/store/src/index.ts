export { backUp, type Saved } from "./backup/back-up";
export { type DailyBackup, dailyBackupPath, dailyBackupsIn } from "./backup/daily-files";
export { type Restored, restore } from "./backup/restore";
export { isUnavailable, isUniqueViolation } from "./errors";
export type {
  ApiToken as ApiTokenRow,
  Channel as ChannelRow,
  Delivery as DeliveryRow,
  EnrolmentToken as EnrolmentTokenRow,
  Host as HostRow,
  PrismaClient,
  User as UserRow,
  WallLink as WallLinkRow,
} from "./generated/client";
export { Prisma } from "./generated/client";
export type { Leases } from "./leases";
export { advisoryLocks } from "./locks";
export type { Log } from "./log";
export { openStore, type Store, type StoreOptions } from "./store";
export type { Telemetry } from "./telemetry";
export { addFleetRow, type FleetRow, FleetSum } from "./telemetry/fleet-sum";
export type { Delivery, Receipt } from "./telemetry/ingest";
export type { IsOnline } from "./telemetry/moves";
export { collect, type Rows } from "./telemetry/rows";
export { type Grid, summariseHour, type Tallies, Tally } from "./telemetry/tally";
export * from "./telemetry/tiers";
export type { Figures, Period, Spent, StoredJob, UsageTotal } from "./usage";
