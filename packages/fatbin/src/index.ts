export { explain, ForeignFile, overLimit } from "./errors";
export { identityOf, notRegular, openRegular } from "./open";
export { readGpuCode } from "./read";
export { type WalkOptions, walk } from "./walk";
