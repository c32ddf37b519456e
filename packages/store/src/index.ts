export { isUnavailable, isUniqueViolation } from "./errors";
export type {
  ApiToken as ApiTokenRow,
  EnrolmentToken as EnrolmentTokenRow,
  Host as HostRow,
  PrismaClient,
  User as UserRow,
} from "./generated/client";
export { Prisma } from "./generated/client";
export type { Leases } from "./leases";
export type { Log } from "./log";
export { openStore, type Store, type StoreOptions } from "./store";
