import { describeSelf } from "./self";

/** What a child can be asked to do: `(input, context) => output`, or a promise of it. Both travel as JSON. */
export const tasks = {
  self: describeSelf,
};

export type TaskName = keyof typeof tasks;
export type TaskInput<Name extends TaskName> = Parameters<(typeof tasks)[Name]>[0];
export type TaskOutput<Name extends TaskName> = Awaited<ReturnType<(typeof tasks)[Name]>>;
