export { type ChildOptions, type ChildOutcome, endChildren, runChild } from "./run";
export { serveChild } from "./serve";
export type { TaskContext } from "./wire";
