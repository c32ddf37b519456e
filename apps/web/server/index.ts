import { existsSync } from "node:fs";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { join } from "node:path";
import type { PageAccess } from "@warpwatch/hub";
import { UserError } from "@warpwatch/model";
import { trackContexts } from "./context-tracking";
import { admit } from "./gate";
import { provideHub } from "./hub-access";
import { setSecurityHeaders } from "./security-headers";
import { openStaticFiles } from "./static-files";

/** Next may go on working for a moment after it has answered. */
const REST_MILLISECONDS = 2000;

export interface PagesOptions {
  packageRoot: string;
  hub: PageAccess;
}

export interface Pages {
  handle(request: IncomingMessage, response: ServerResponse): void;
  close(): Promise<void>;
}

export async function createPages({ packageRoot, hub }: PagesOptions): Promise<Pages> {
  const dir = join(packageRoot, "apps/web");
  if (!existsSync(join(dir, ".next/BUILD_ID"))) throw new UserError("The pages are not built yet. Run: npm run setup");

  provideHub(hub);
  // React picks its build by this when it is first loaded, so Next is imported afterwards.
  Object.assign(process.env, { NODE_ENV: "production", NEXT_TELEMETRY_DISABLED: "1" });
  const releaseContexts = trackContexts();
  const { default: next } = await import("next");
  // Next takes over the WebSocket upgrades of its server, so it is given one that never listens.
  const app = next({ dir, dev: false, quiet: true, httpServer: createServer() });
  await app.prepare();
  const render = app.getRequestHandler();
  const serveStatic = await openStaticFiles(join(dir, ".next"));

  let rendering = 0;
  const resting = setTimeout(() => rendering === 0 && releaseContexts(), REST_MILLISECONDS).unref();

  async function answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    setSecurityHeaders(request, response);
    if (!(await admit(hub, request, response))) return;
    if (await serveStatic(request, response)) return;
    rendering++;
    await render(request, response).finally(() => {
      rendering--;
      resting.refresh();
    });
  }

  return {
    handle(request, response) {
      answer(request, response).catch((error) => {
        console.error("A page failed:", error);
        if (!response.headersSent) response.writeHead(500);
        response.end();
      });
    },
    close: () => app.close(),
  };
}
