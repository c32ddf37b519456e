export { DEFAULT_SPOOL_MIB, SpoolFolder } from "./folder";
export { type Batch, bytesOf, type Entry, layouts, Minute, type NewEvent } from "./minute";
export { Spool } from "./spool";
