import fc from "fast-check";
import { expect, test } from "vitest";
import { marksWithin } from "./marks";
import { LONGEST_SECONDS, parseRange, queryOf, SHORTEST_SECONDS, zoomed } from "./range";

test("a range is a duration, or two times that win over it", () => {
  expect(parseRange("range=90m", "15m")).toEqual({ live: true, name: "90m", seconds: 5400 });
  expect(parseRange("range=1h&from=1970-01-01T00:01:00Z&to=1970-01-01T00:03:00Z", "15m")).toEqual({
    live: false,
    from: 60,
    to: 180,
  });
});

test.each(["", "range=0m", "range=5x", "range=999y", "from=soon&to=later", "from=2026-02-01&to=2026-01-01"])(
  "%j falls back to the page's default",
  (query) => expect(parseRange(query, "15m")).toEqual({ live: true, name: "15m", seconds: 900 }),
);

test("any span goes through the URL as one that the hub can serve", () => {
  const now = 1_800_000_000;
  fc.assert(
    fc.property(
      fc.integer({ min: -now, max: 2 * now }),
      fc.double({ min: 0, max: now, noNaN: true }),
      (from, seconds) => {
        const range = parseRange(String(new URLSearchParams(queryOf({ from, to: from + seconds }, now))), "15m");
        expect(range.live).toBe(false);
        expect(range.to).toBeLessThanOrEqual(now);
        expect(range.to - range.from).toBe(
          Math.round(Math.min(LONGEST_SECONDS, Math.max(SHORTEST_SECONDS, from + seconds - from))),
        );
      },
    ),
  );
});

test("zooming keeps the point under the crosshair in place", () => {
  expect(zoomed({ from: 0, to: 400 }, 0.5, 0.25)).toEqual({ from: 50, to: 250 });
});

test("marks that would overlap become the gravest of them", () => {
  const marks = [
    { second: 100, text: "booted", tone: "plain" },
    { second: 101, text: "lost", tone: "fault" },
    { second: 5000, text: "outside", tone: "fault" },
  ];
  expect(marksWithin(marks, { from: 0, to: 4000 })).toEqual([
    { second: 101, tone: "fault", text: expect.stringMatching(/booted\n.*lost$/) },
  ]);
});
