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
  const work = (name, milliseconds) => () => {
    clock.now += milliseconds;
    done.push(name);
  };
  function nextFrame() {
    frames.shift()();
    return done.splice(0);
  }
  return { frames, work, nextFrame };
}

test("quick work shares a frame, slow work ends it, and waiting work keeps its place", () => {
  const { frames, work, nextFrame } = browser();
  const [a, b, c] = [work("a", 1), work("b", 30), work("c", 1)];
  for (const each of [a, b, c, a]) inAFrame(each);
  expect([nextFrame(), nextFrame()]).toEqual([["a", "b"], ["c"]]);
  expect(frames).toEqual([]);
});

test("work that throws does not stop the rest", () => {
  const { work, nextFrame } = browser();
  inAFrame(() => JSON.parse("{"));
  inAFrame(work("after", 1));
  expect(nextFrame).toThrow(SyntaxError);
  expect(nextFrame()).toEqual(["after"]);
});
