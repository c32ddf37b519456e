import { expect, test } from "vitest";
import { readRedisUrl } from "./redis-flag";

const DATABASE = "postgresql://db/warpwatch";

test.each(["redis://cache", "rediss://hub:p%40ss@cache:6380/2"])("%s is taken", (url) => {
  expect(readRedisUrl(url, DATABASE)).toBe(url);
});

test.each([
  "cache:6379",
  "http://:secret@cache",
  "redis://:secret%@cache",
  "redis://:secret/@cache",
  "redis://cache?password=secret",
])("%s is refused without being quoted", (url) => {
  expect(() => readRedisUrl(url, DATABASE)).toThrow(/^REDIS_URL must look like(?!.*secret)/);
});

test("Redis is refused with the embedded database, and an empty variable is none", () => {
  expect(() => readRedisUrl("redis://cache", undefined)).toThrow(/Set DATABASE_URL too/);
  expect(readRedisUrl("", undefined)).toBeUndefined();
});
