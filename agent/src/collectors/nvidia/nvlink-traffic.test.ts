import { expect, test } from "vitest";
import { NvlinkTraffic } from "./nvlink-traffic";

function ratesOf(counterAt: (second: number) => number | undefined, seconds: number[]) {
  const traffic = new NvlinkTraffic();
  return seconds.map((second) => {
    if (traffic.claim(second)) traffic.take({ kibibytes: counterAt(second) }, second);
    return traffic.bytesPerSecond;
  });
}

test("the first mean is over a second, and each then stands for 30", () => {
  expect(ratesOf((second) => second ** 2, [0, 1, 2, 30, 31])).toEqual([undefined, 1024, 1024, 1024, 32 * 1024]);
});

test("a read that is always late is tried once more, then every 30 s, and its old mean does not stand", () => {
  const traffic = new NvlinkTraffic();
  for (const second of [0, 1]) if (traffic.claim(second)) traffic.take({ kibibytes: second }, second);
  expect(traffic.bytesPerSecond).toBe(1024);
  const seconds = Array.from({ length: 100 }, (_, index) => index + 2);
  expect(seconds.filter((second) => traffic.claim(second))).toEqual([31, 32, 62, 92]);
  expect(traffic.bytesPerSecond).toBeUndefined();
});

test.for([
  ["starts again", 5, [0, undefined, 0, 0]],
  ["cannot be read", undefined, [0, undefined, undefined, undefined]],
] as const)("a counter that %s leaves the rate unknown", ([, later, rates]) => {
  expect(ratesOf((second) => (second < 31 ? 900 : later), [0, 1, 31, 61, 62]).slice(1)).toEqual(rates);
});
