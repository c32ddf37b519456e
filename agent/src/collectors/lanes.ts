import { type Lane, loadAddon } from "../addon";
import { before } from "./timing";

export interface Request {
  lane: Lane;
  question: string[];
}

/** Asks the lanes together, and wakes once: when the last has answered, or at the deadline. */
export async function askLanes(requests: Request[], deadline: number): Promise<void> {
  if (requests.length === 0) return;
  const lanes = requests.map(({ lane }) => lane);
  const questions = requests.map(({ question }) => question);
  await before(deadline, new Promise<void>((resolve) => loadAddon().ask(lanes, questions, resolve)));
}
