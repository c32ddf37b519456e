/** Drivers print to the standard output, so a child answers on a descriptor of its own, in lines of JSON. */
export const ANSWER_DESCRIPTOR = 3;

export type ChildMessage<Output> = { output: Output } | { partial: Output } | { error: string };

/** A task's second argument. */
export interface TaskContext<Output = unknown> {
  /** The files that the parent passed, in its order. */
  descriptors: number[];
  /** What the parent gets should the task go on to crash or hang. */
  report(partial: Output): void;
}
