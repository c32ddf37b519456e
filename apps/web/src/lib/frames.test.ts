import { afterEach, expect, test, vi } from "vitest";
import { inAFrame } from "./frames";

afterEach(() => {
  vi.unstubAllGlobals();
  vi.restoreAllMocks();
});

function browser() {
  const [frames, clock] = [[], { now: 0 }];
  vi.stubGlobal("requestAnimationFrame", (frame) => frames.push(frame));
  vi.spyOn(performance, "now").mockImplementation(() => clock.now);
  const done = [];
  const add = (name, milliseconds) =>
    inAFrame(() => {
      clock.now += milliseconds;
      done.push(name);
    });
  function nextFrame() {
    frames.shift()();
    return done.splice(0);
  }
  return { frames, add, nextFrame };
}

test("quick work shares a frame, slow work ends it, and cancelled work is left out", () => {
  const { frames, add, nextFrame } = browser();
  add("a", 1);
  add("b", 30);
  add("cancelled", 1)();
  add("c", 1);
  expect([nextFrame(), nextFrame()]).toEqual([["a", "b"], ["c"]]);
  expect(frames).toEqual([]);
});

test("work that throws does not stop the rest", () => {
  const { add, nextFrame } = browser();
  inAFrame(() => JSON.parse("{"));
  add("after", 1);
  expect(nextFrame).toThrow(SyntaxError);
  expect(nextFrame()).toEqual(["after"]);
});
