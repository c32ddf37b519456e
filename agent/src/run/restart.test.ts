import { expect, test } from "vitest";
import { type Handover, nextAttempt, withoutToken } from "./restart";

test("a token leaves the arguments in either spelling, and nothing else does", () => {
  const args = ["agent", "--token", "one", "--token-file", "path", "--token=two", "--name", "n"];
  expect(withoutToken(args)).toEqual(["agent", "--token-file", "path", "--name", "n"]);
});

test("attempts at the driver slow down to one in five minutes, and start over after a long life", () => {
  const lives: number[] = [];
  let handover: Handover = { attempts: 0 };
  for (let uptime = 0; lives.length < 10; uptime++) {
    const next = nextAttempt(handover, uptime);
    if (!next) continue;
    lives.push(uptime);
    [handover, uptime] = [next, 0];
  }
  expect(lives).toEqual([2, 4, 8, 16, 32, 64, 128, 256, 300, 300]);
  expect(nextAttempt(handover, 86_400)).toEqual({ attempts: 1 });
});
