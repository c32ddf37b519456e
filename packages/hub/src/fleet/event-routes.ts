import { eventSchema, type FleetEvent, idSchema, timeSchema } from "@warpwatch/model";
import type { Prisma } from "@warpwatch/store";
import { z } from "zod";
import { pageQuerySchema, pageSchema, readCursor, writeCursor } from "../http/paging";
import { timeRangeOf, timeRangeQuerySchema } from "../http/time-range";
import type { Services } from "../services";
import { requireHost } from "./routes";

const querySchema = timeRangeQuerySchema.extend(pageQuerySchema.shape);
const cursorSchema = z.tuple([timeSchema, idSchema, z.int()]);

function olderThan(cursor: string): Prisma.EventWhereInput {
  const [at, spoolId, sequence] = readCursor(cursor, cursorSchema);
  return { OR: [{ at: { lt: at } }, { at, spoolId: { lt: spoolId } }, { at, spoolId, sequence: { lt: sequence } }] };
}

export function addEventRoutes({ api, fleet, store }: Services): void {
  api.route(
    "GET /hosts/{id}/events",
    { summary: "A host's events, newest first", needs: "viewer", query: querySchema, answer: pageSchema(eventSchema) },
    async ({ id, query }) => {
      const { row } = requireHost(fleet, id);
      const { from, to } = timeRangeOf(query);
      const at = { gte: new Date(from * 1000), lt: new Date(to * 1000) };
      const rows = await store.prisma.event.findMany({
        where: { hostId: id, at, ...(query.cursor && olderThan(query.cursor)) },
        orderBy: [{ at: "desc" }, { spoolId: "desc" }, { sequence: "desc" }],
        take: query.limit + 1,
      });
      const last = rows.length > query.limit ? rows[query.limit - 1] : undefined;
      return {
        items: rows.slice(0, query.limit).map(({ at, kind, hostId, gpuId, data }) => ({
          t: at.toISOString(),
          kind,
          hostId,
          hostName: row.name,
          gpuId,
          data: data as FleetEvent["data"],
        })),
        next: last ? writeCursor([last.at, last.spoolId, Number(last.sequence)]) : null,
      };
    },
  );
}
