import {
  modelRatesSchema,
  newUsageMailSchema,
  privacySchema,
  ratesSchema,
  type UsageReport,
  usageGroupingSchema,
  usageMailSchema,
  usageReportSchema,
  usageRowName,
} from "@warpwatch/model";
import { z } from "zod";
import { csvResponse } from "../http/csv";
import { pageQuerySchema, readCursor, writeCursor } from "../http/paging";
import { timeRangeOf, timeRangeQuerySchema } from "../http/time-range";
import { refuseInDemo } from "../notifications/channel-routes";
import type { Services } from "../services";

const DEFAULT_SECONDS = 7 * 86_400;

const reportQuerySchema = z.object({
  ...pageQuerySchema.shape,
  from: timeRangeQuerySchema.shape.from.describe("ISO 8601. Seven days before `to` by default."),
  to: timeRangeQuerySchema.shape.to,
  by: usageGroupingSchema.default("user"),
  format: z.enum(["json", "csv"]).default("json").describe("CSV has every row, and no totals."),
});

const figureColumns = [
  "heldGpuHours",
  "workingGpuHours",
  "wastedGpuHours",
  "waitingGpuHours",
  "idleGpuHours",
  "noDataGpuHours",
  "gpuHours",
  "energyKwh",
  "unmeteredGpuHours",
  "cost",
  "wastedCost",
  "unpricedGpuHours",
] as const;

function csvOf({ from, to, by, currency, items }: UsageReport): Response {
  const name = `usage-by-${by.split(":")[0]}-${from.slice(0, 10)}-${to.slice(0, 10)}.csv`;
  return csvResponse(name, [by, "kind", ...figureColumns, "currency", "from", "to"], items, (row) => [
    usageRowName(row, by),
    row.kind,
    ...figureColumns.map((column) => row[column]),
    currency,
    from,
    to,
  ]);
}

export function addUsageRoutes({ api, history, usage, privacy, notifications }: Services): void {
  api.route(
    "GET /usage",
    {
      summary: "GPU-hours, energy and cost over a range, the largest waste first",
      needs: "viewer",
      query: reportQuerySchema,
      answer: usageReportSchema,
      offersCsv: true,
    },
    async ({ query }) => {
      const first = query.cursor ? readCursor(query.cursor, z.int().min(0)) : 0;
      const { from, to } = timeRangeOf(query);
      const period = { from: query.from ? from : to - DEFAULT_SECONDS, to };
      const report = await history.gate.pass(() => usage.report(period, query.by));
      if (query.format === "csv") return csvOf(report);
      const end = first + query.limit;
      return {
        ...report,
        items: report.items.slice(first, end),
        next: end < report.items.length ? writeCursor(end) : null,
      };
    },
  );

  api.route("GET /usage/rates", { summary: "The rates of GPU models", needs: "viewer", answer: modelRatesSchema }, () =>
    usage.modelRates(),
  );

  api.route(
    "PUT /usage/rates",
    { summary: "Set the rates of GPU models", needs: "admin", body: ratesSchema, answer: modelRatesSchema },
    async ({ body, audit }) => {
      await usage.setRates(body);
      audit("rates", body);
      return usage.modelRates();
    },
  );

  api.route(
    "GET /usage/mail",
    { summary: "The weekly mail of usage, or null", needs: "admin", answer: usageMailSchema.nullable() },
    async () => (await usage.mail.current())?.mail ?? null,
  );

  api.route(
    "PUT /usage/mail",
    { summary: "Set up the weekly mail of usage", needs: "admin", body: newUsageMailSchema, answer: usageMailSchema },
    ({ body, audit }) => {
      refuseInDemo(notifications);
      audit("weekly mail", body);
      return usage.mail.set(body);
    },
  );

  api.route("DELETE /usage/mail", { summary: "Stop the weekly mail of usage", needs: "admin" }, () =>
    usage.mail.clear(),
  );

  api.route("POST /usage/mail/send", { summary: "Mail the last seven days' usage now", needs: "admin" }, () => {
    refuseInDemo(notifications);
    return usage.mail.sendNow();
  });

  api.route("GET /settings/privacy", { summary: "Who may see commands", needs: "viewer", answer: privacySchema }, () =>
    privacy.current(),
  );

  api.route(
    "PUT /settings/privacy",
    { summary: "Set who may see commands", needs: "admin", body: privacySchema, answer: privacySchema },
    async ({ body, audit }) => {
      await privacy.set(body);
      audit("commands", body);
      return body;
    },
  );
}
