import { hubVitalsSchema, laggingHostSchema } from "@warpwatch/model";
import type { Store } from "@warpwatch/store";
import { z } from "zod";

const reportSchema = z.object({
  formatVersion: z.literal(1),
  vitals: hubVitalsSchema,
  lateHosts: z.int(),
  /** Late or not, worst first. */
  furthestBehind: z.array(laggingHostSchema),
});
export type Report = z.infer<typeof reportSchema>;

const FRESH_SECONDS = 30;

/** Reports are timed by the database's clock, as leases are. Those of hubs long gone are removed. */
export async function publishReport({ prisma }: Store, hubId: string, report: Report): Promise<void> {
  await prisma.$executeRaw`
    WITH gone AS (DELETE FROM hub_reports WHERE hub_id <> ${hubId} AND at < now() - interval '1 day')
    INSERT INTO hub_reports (hub_id, report, at) VALUES (${hubId}, ${JSON.stringify(report)}::jsonb, now())
    ON CONFLICT (hub_id) DO UPDATE SET report = excluded.report, at = excluded.at`;
}

/** By hub. One that is old, or in a format that this release does not know, is left out. */
export async function readReports({ prisma }: Store): Promise<Map<string, Report>> {
  const rows = await prisma.$queryRaw<{ id: string; report: unknown }[]>`
    SELECT hub_id AS id, report FROM hub_reports WHERE at > now() - make_interval(secs => ${FRESH_SECONDS})`;
  const reports = new Map<string, Report>();
  for (const { id, report } of rows) {
    const { data } = reportSchema.safeParse(report);
    if (data) reports.set(id, data);
  }
  return reports;
}
