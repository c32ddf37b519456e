import { setImmediate as nextTurn } from "node:timers/promises";
import { expect, test } from "vitest";
import { Admissions } from "./admissions";

test("a crowd is admitted 32 at a time, in order", async () => {
  const admissions = new Admissions();
  const inside = { now: 0, most: 0, order: [] };
  const agents = Array.from({ length: 50 }, (_, index) => `agent ${index}`);
  const admit = async (agent) => {
    inside.order.push(agent);
    inside.most = Math.max(inside.most, ++inside.now);
    await nextTurn();
    inside.now--;
  };
  await Promise.all(agents.map((agent) => admissions.inTurn(agent, () => admit(agent))));
  expect(inside).toEqual({ now: 0, most: 32, order: agents });
});

test("an agent that knocks many times holds up only itself, and a refusal does not stop its next try", async () => {
  const admissions = new Admissions();
  let refuse = (_error: Error) => {};
  const first = admissions.inTurn("eager", () => new Promise((_, reject) => (refuse = reject)));
  let tries = 0;
  const others = Array.from({ length: 40 }, () => admissions.inTurn("eager", async () => ++tries));
  expect(await admissions.inTurn("patient", async () => "welcome")).toBe("welcome");
  expect(tries).toBe(0);
  refuse(new Error("refused"));
  await expect(first).rejects.toThrow("refused");
  expect(await Promise.all(others)).toEqual(others.map((_, index) => index + 1));
});
