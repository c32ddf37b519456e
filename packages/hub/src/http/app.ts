import type { RequestListener } from "node:http";
import { getRequestListener } from "@hono/node-server";
import type { Store } from "@warpwatch/store";
import { Hono } from "hono";
import { z } from "zod";
import type { Cluster } from "../cluster";
import type { Installer } from "../install";
import type { Log } from "../log";
import type { Api, HubEnv } from "./api";
import type { FrontDoor } from "./front-door";
import { HttpProblem } from "./problem";

interface AppParts {
  api: Api;
  installer: Installer;
  store: Store;
  cluster: Cluster;
  frontDoor: FrontDoor;
  log: Log;
}

/** Whether a URL is the hub's own, rather than a page's. */
export const isHubUrl = (url: string): boolean => /^\/(api|install|healthz|metrics)([/?]|$)/.test(url);

/** Everything that the hub answers over plain HTTP. */
export function createListener({ api, installer, store, cluster, frontDoor, log }: AppParts): RequestListener {
  const app = new Hono<HubEnv>();
  app.use(async (context, next) => {
    const problem = frontDoor.originProblem(context.env.incoming);
    if (problem) throw new HttpProblem(403, problem);
    context.env.outgoing.setHeader("x-content-type-options", "nosniff").setHeader("cache-control", "no-store");
    await next();
  });
  app.use("/api/*", (_context, next) => cluster.catchUp().then(next));
  api.describe("GET /healthz", {
    summary: "Whether the hub can reach its database; 503 if not",
    needs: "anyone",
    answer: z.object({ status: z.literal("ok") }),
  });
  app.get("/healthz", async (context) => {
    await store.ping();
    return context.json({ status: "ok" });
  });
  api.describe("GET /install/agent.sh", {
    summary: "The agent's installer",
    needs: "anyone",
    answerType: "text/plain",
  });
  api.describe("GET /install/{file}", {
    summary: "A bundle of the agent, which the installer names",
    needs: "anyone",
    answerType: "application/gzip",
  });
  app.route("/install", installer.routes);
  app.route("/", api.app);
  app.notFound((context) => api.unmatched(context.req.path).toResponse());
  app.onError((error) => HttpProblem.from(error, log).toResponse());
  return getRequestListener(app.fetch, {
    // Next.js shares this process, and needs the real Request and Response.
    overrideGlobalObjects: false,
    errorHandler: () => new HttpProblem(400, "The request's URL or Host header is malformed.").toResponse(),
  });
}
