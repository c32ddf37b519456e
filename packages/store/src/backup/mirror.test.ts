import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { cleanUp, scratchFolder } from "../../../../tests/support/processes";
import { until } from "../../../../tests/support/wait";
import { Mirror } from "./mirror";

afterEach(() => {
  vi.useRealTimers();
  return cleanUp();
});

test("follows changes, renames and removals, and leaves settled files alone", async () => {
  const [original, copy] = [scratchFolder(), scratchFolder()];
  mkdirSync(join(original, "empty"));
  for (const name of ["changed", "moved", "removed", "settled"]) writeFileSync(join(original, name), name);
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 60_000 });
  const mirror = new Mirror(original, copy);
  await mirror.update();
  writeFileSync(join(copy, "settled"), "not copied again");

  const changedAt = () => statSync(join(original, "changed")).ctimeMs;
  const before = changedAt();
  await until("the file's time to move", () => {
    writeFileSync(join(original, "changed"), "CHANGED");
    return changedAt() > before;
  });
  renameSync(join(original, "moved"), join(original, "renamed"));
  rmSync(join(original, "removed"));
  await mirror.update();
  expect(readdirSync(copy).sort()).toEqual(["changed", "empty", "renamed", "settled"]);
  const texts = ["changed", "renamed", "settled"].map((name) => readFileSync(join(copy, name), "utf8"));
  expect(texts).toEqual(["CHANGED", "moved", "not copied again"]);
});

test("does not trust the time of a file that had only just changed", async () => {
  const [original, copy] = [scratchFolder(), scratchFolder()];
  writeFileSync(join(original, "busy"), "new");
  vi.useFakeTimers({ toFake: ["Date"], now: statSync(join(original, "busy")).ctimeMs });
  const mirror = new Mirror(original, copy);
  await mirror.update();
  writeFileSync(join(copy, "busy"), "old");
  await mirror.update();
  expect(readFileSync(join(copy, "busy"), "utf8")).toBe("new");
});
