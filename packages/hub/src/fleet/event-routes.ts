import { eventSchema, type FleetEvent, idSchema, type Page, timeSchema } from "@warpwatch/model";
import type { Prisma } from "@warpwatch/store";
import { z } from "zod";
import { pageQuerySchema, pageSchema, readCursor, writeCursor } from "../http/paging";
import { HttpProblem } from "../http/problem";
import { timeRangeOf, timeRangeQuerySchema } from "../http/time-range";
import type { Services } from "../services";
import { staysOf } from "./gpu-stays";
import { requireHost } from "./routes";

const MOVED = "gpu-moved";

const querySchema = timeRangeQuerySchema.extend({
  ...pageQuerySchema.shape,
  kinds: z
    .string()
    .regex(/^[\w.:@,-]{1,1024}$/, "must be kinds of event, separated by commas, in at most 1,024 characters")
    .optional()
    .describe("Only these kinds, separated by commas."),
});
// Postgres has no year 0.
const cursorSchema = z.tuple([timeSchema.refine((time) => Date.parse(time) >= 0), idSchema, idSchema, z.int()]);

function olderThan(cursor: string): Prisma.EventWhereInput {
  const [at, hostId, spoolId, sequence] = readCursor(cursor, cursorSchema);
  return {
    at: { lte: at },
    OR: [
      { at: { lt: at } },
      { hostId: { lt: hostId } },
      { hostId, spoolId: { lt: spoolId } },
      { hostId, spoolId, sequence: { lt: sequence } },
    ],
  };
}

function ofKinds(kinds: string[]): Prisma.EventWhereInput {
  const plain = { kind: { in: kinds }, movedFrom: null };
  return kinds.includes(MOVED) ? { OR: [plain, { movedFrom: { not: null } }] } : plain;
}

export function addEventRoutes({ api, fleet, store, history }: Services): void {
  const nameOf = (hostId: string): string => fleet.host(hostId)?.row.name ?? "a deleted host";

  function viewOf({ at, kind, hostId, gpuId, data, movedFrom }: Prisma.EventModel): FleetEvent {
    const hostName = nameOf(hostId);
    const event = { t: at.toISOString(), kind, hostId, hostName, gpuId, data: data as FleetEvent["data"] };
    if (!movedFrom) return event;
    const move = { fromHost: nameOf(movedFrom), fromHostId: movedFrom, toHost: hostName };
    return { ...event, kind: MOVED, data: { ...event.data, ...move } };
  }

  async function list(query: z.infer<typeof querySchema>, whose: Prisma.EventWhereInput): Promise<Page<FleetEvent>> {
    const { from, to } = timeRangeOf(query);
    const rows = await store.prisma.event.findMany({
      where: {
        at: { gte: new Date(from * 1000), lt: new Date(to * 1000) },
        hidden: false,
        AND: [whose, query.cursor ? olderThan(query.cursor) : {}, query.kinds ? ofKinds(query.kinds.split(",")) : {}],
      },
      orderBy: [{ at: "desc" }, { hostId: "desc" }, { spoolId: "desc" }, { sequence: "desc" }],
      take: query.limit + 1,
    });
    const last = rows.length > query.limit ? rows[query.limit - 1] : undefined;
    return {
      items: rows.slice(0, query.limit).map(viewOf),
      next: last ? writeCursor([last.at, last.hostId, last.spoolId, Number(last.sequence)]) : null,
    };
  }

  const listing = { needs: "viewer", query: querySchema, answer: pageSchema(eventSchema) } as const;

  api.route("GET /events", { ...listing, summary: "The fleet's events, newest first" }, ({ query }) => list(query, {}));

  api.route("GET /hosts/{id}/events", { ...listing, summary: "A host's events, newest first" }, ({ id, query }) => {
    requireHost(fleet, id);
    return list(query, { OR: [{ hostId: id }, { movedFrom: id }] });
  });

  api.route(
    "GET /gpus/{id}/events",
    { ...listing, summary: "A GPU's events, and its hosts' own while it was in them, newest first" },
    async ({ id, query }) => {
      const stays = await staysOf(store, id, fleet.gpu(id)?.host.row.id);
      if (stays.length === 0 && !(await history.hasGpu(id))) throw HttpProblem.notFound("GPU", id);
      const ofHosts = stays.map(({ hostId, from, to }) => ({ hostId, gpuId: null, at: { gte: from, lt: to } }));
      return list(query, { OR: [{ gpuId: id }, ...ofHosts] });
    },
  );
}
