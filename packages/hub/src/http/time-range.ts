import { z } from "zod";
import { HttpProblem } from "./problem";

const DEFAULT_SPAN_SECONDS = 3600;
const TIME_ADVICE = "must be an ISO 8601 time with its zone, such as 2026-01-31T12:00:00Z";

const isoTime = z.union([
  z.iso.datetime({ offset: true }),
  z.iso.datetime({ offset: true, precision: -1 }),
  z.iso.date(),
]);

const timeParameter = z
  .string()
  // An unescaped + in a query string arrives as a space.
  .overwrite((text) => text.replace(/ (\d\d:\d\d)$/, "+$1"))
  .refine((text) => isoTime.safeParse(text).success, TIME_ADVICE)
  .refine((text) => !text.startsWith("0"), "must be in the year 1000 or later")
  .optional();

export const timeRangeQuerySchema = z.object({
  from: timeParameter.describe("ISO 8601. An hour before `to` by default."),
  to: timeParameter.describe("ISO 8601, not included. Now by default."),
});

/** Seconds since 1970; `to` is not included. */
export interface TimeRange {
  from: number;
  to: number;
}

export function timeRangeOf(query: z.infer<typeof timeRangeQuerySchema>): TimeRange {
  const to = query.to ? Math.ceil(Date.parse(query.to) / 1000) : Math.floor(Date.now() / 1000) + 1;
  const from = query.from ? Math.floor(Date.parse(query.from) / 1000) : to - DEFAULT_SPAN_SECONDS;
  if (from >= to) throw HttpProblem.atField(400, "from", "must be before `to`");
  return { from, to };
}
