import { once } from "node:events";
import { readFileSync } from "node:fs";
import { request } from "node:https";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { afterAll, expect, test } from "vitest";
import { ADMIN_TOKEN } from "../support/api";
import { certificate } from "../support/certificates";
import { startHubProcess } from "../support/hub-process";
import { cleanUp } from "../support/processes";
import { migratedDataFolder } from "../support/stores";
import { arrival, newCommands } from "./enrolment";
import { killInstalledAgents, targetHost } from "./target-host";

afterAll(async () => {
  killInstalledAgents();
  await cleanUp();
});

/** `fetch` takes no CA. */
function apiTrusting(url: string, ca: string) {
  const verb = (method: string) => async (path: string, body?: unknown) => {
    const headers = { authorization: `Bearer ${ADMIN_TOKEN}`, "content-type": "application/json" };
    const sent = request(`${url}/api/v1${path}`, { method, headers, ca: readFileSync(ca) }).end(JSON.stringify(body));
    const [answer] = await once(sent, "response");
    return json(answer);
  };
  return { get: verb("GET"), post: verb("POST") };
}

test("the one command works with a private CA, and a CA that did not sign the hub is refused", async () => {
  const ca = certificate("Made-up CA");
  const { cert, key } = certificate("hub", "-CA", ca.cert, "-CAkey", ca.key, "-addext", "subjectAltName=IP:127.0.0.1");
  const { url } = await startHubProcess({
    data: await migratedDataFolder(),
    args: ["--tls-cert", cert, "--tls-key", key, "--tls-ca", ca.cert],
  });
  const hub = { api: apiTrusting(url, ca.cert) };
  const { user } = await newCommands(hub);
  const host = targetHost();

  const refused = await host.paste(`${user} --no-autostart --ca ${certificate("Another CA").cert}`);
  expect(refused).toMatchObject({ status: 2, stderr: expect.stringMatching(/^warpwatch: .*certificate.*\n$/) });

  expect(await host.paste(`${user} --no-autostart --name over-tls`)).toMatchObject({ status: 0, stderr: "" });
  await arrival(hub, "over-tls");
  expect(readFileSync(join(host.userBase, "current/ca.pem"), "utf8")).toBe(readFileSync(ca.cert, "utf8"));
});
