export { explain, ForeignFile } from "./errors";
export { identityOf, openRegular } from "./open";
export { readGpuCode } from "./read";
export { type WalkOptions, walk } from "./walk";
