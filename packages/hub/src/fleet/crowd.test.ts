import { expect, test } from "vitest";
import { Crowd } from "./crowd";

const LEFT_AT = 1_800_000_000_000;
const hosts = (count, lastSeenAt, { online = false, retiredAt = null } = {}) =>
  Array(count).fill({ online, row: { retiredAt }, summary: { lastSeenAt } });
const [host] = hosts(1, LEFT_AT);

test("hosts that are online, retired, new or long gone make no crowd", () => {
  const others = [
    hosts(99, LEFT_AT),
    hosts(500, LEFT_AT, { online: true }),
    hosts(500, LEFT_AT, { retiredAt: new Date() }),
    hosts(500, LEFT_AT - 3_600_000),
    hosts(500, null),
  ];
  expect(new Crowd().backlogDelayFor(host, others.flat())).toBeUndefined();
});

test("a crowd's backlogs are spread out, within the minute that agents will wait", () => {
  const crowd = new Crowd();
  const delays = Array.from({ length: 200 }, () => crowd.backlogDelayFor(host, hosts(2000, LEFT_AT - 60_000)));
  expect(delays.every((seconds) => seconds >= 24 && seconds <= 60)).toBe(true);
  expect(new Set(delays).size).toBeGreaterThan(5);
});

test("the last of a crowd wait too, and a host that comes long after it does not", () => {
  const crowd = new Crowd();
  crowd.backlogDelayFor(host, hosts(100, LEFT_AT), 0);
  expect(crowd.backlogDelayFor(host, hosts(5, LEFT_AT), 9000)).toBeGreaterThanOrEqual(10);
  expect(crowd.backlogDelayFor(host, hosts(4, LEFT_AT), 10_000)).toBeUndefined();
});
