import { type Lane, loadAddon } from "../addon";
import { before, type Soon } from "./timing";

export interface Request {
  lane: Lane;
  question: string[];
}

/** Asks the lanes together, and wakes once: when the last has answered, or at the deadline. */
export function askLanes(requests: Request[], deadline: number): Soon<void> {
  if (requests.length === 0) return;
  const lanes = requests.map(({ lane }) => lane);
  const questions = requests.map(({ question }) => question);
  let isAnswered = false;
  let wake: (() => void) | undefined;
  loadAddon().ask(lanes, questions, () => {
    isAnswered = true;
    wake?.();
  });
  // Healthy lanes have answered by now.
  if (isAnswered) return;
  const answered = new Promise<void>((resolve) => {
    wake = resolve;
  });
  return before(deadline, answered);
}
