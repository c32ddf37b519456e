import { expect, test } from "vitest";
import { changeOf, changeText } from "./change";

const fact = (fact, before, after) => ({ kind: "fact-changed", data: { fact, label: "It", before, after } });

test.each([
  [fact("driverVersion", "570.86", "580.10"), "It: 570.86 → 580.10"],
  [fact("powerLimitWatts", 700, 350.5), "It: 700 W → 350.5 W"],
  [fact("powerLimitWatts", 70.01, 70.02), "It: 70.01 W → 70.02 W"],
  [fact("hostMemoryBytes", 2 ** 36, 2 ** 35), "It: 64 GiB → 32 GiB"],
  [fact("eccEnabled", true, false), "It: on → off"],
  [fact("ofANewerAgent", 0, 1), "It: 0 → 1"],
  [{ kind: "gpu-moved", data: { name: "H100", fromHost: "a", toHost: "b" } }, "H100 moved: a → b"],
  [{ kind: "gpu-removed", data: { name: "H100" } }, "H100 is gone"],
])("%j reads %s", (event, text) => {
  expect(changeText(changeOf(event))).toBe(text);
});
