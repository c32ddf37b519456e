import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { freePort, repositoryRoot, scratchFolder, startProcess } from "./processes";
import { findProgram } from "./programs";
import { lacks } from "./references";
import { until } from "./wait";

const program = findProgram("nginx");

/** For `describe.skipIf`. */
export const lacksNginx = () => lacks(program !== undefined, "nginx", "sudo apt-get install nginx");

/** The manual's own configuration, with only the addresses changed. */
function documentedSite(port: number, hubPorts: number[]) {
  const manual = readFileSync(join(repositoryRoot, "docs/scaling.md"), "utf8");
  const site = manual.match(/```nginx\n([^`]+)```/)?.[1];
  if (!site) throw new Error("docs/scaling.md has no configuration for nginx");
  return site
    .replace(/(?:\s+server hub-\d:4680([^;]*);)+/, (_all, settings) =>
      hubPorts.map((hubPort) => ` server 127.0.0.1:${hubPort}${settings};`).join(""),
    )
    .replace("listen 80;", `listen 127.0.0.1:${port};`);
}

/** A load balancer on loopback, which `cleanUp` also ends. The hubs behind it want `--trust-proxy`. */
export async function startNginx(hubPorts: number[]) {
  const folder = scratchFolder();
  const port = await freePort();
  const temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((kind) => `${kind}_temp_path ${kind};`);
  writeFileSync(
    join(folder, "nginx.conf"),
    `daemon off; master_process off; pid nginx.pid; error_log stderr; events { worker_connections 8192; }
     http { access_log off; ${temporary.join(" ")} ${documentedSite(port, hubPorts)} }`,
  );
  const running = startProcess(`${program}`, ["-p", folder, "-e", "stderr", "-c", "nginx.conf"]);
  const url = `http://127.0.0.1:${port}`;
  await until("nginx to answer", () => fetch(`${url}/healthz`)).catch((error) => {
    throw new Error(`${error.message}:\n${running.output()}`);
  });
  return { port, url, running, stop: () => running.stop() };
}
