import { capacitySchema, hubStatusSchema } from "@warpwatch/model";
import type { Services } from "../services";

export function addStatusRoutes({ api, status }: Services): void {
  api.route(
    "GET /status",
    { summary: "Ingest, lag, disk use with a forecast, versions and hubs", needs: "viewer", answer: hubStatusSchema },
    () => status.read(),
  );

  api.route(
    "GET /status/capacity",
    { summary: "Whether the fleet has outgrown the embedded database", needs: "viewer", answer: capacitySchema },
    () => status.capacity(),
  );
}
