import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer as createHttpServer } from "node:http";
import { type AddressInfo, connect, type Server } from "node:net";
import { join } from "node:path";
import { createServer as createTlsServer } from "node:tls";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { certificate } from "../support/certificates";
import { cleanUp, freePort, runWarpwatch, scratchFolder } from "../support/processes";
import { until } from "../support/wait";
import { disturber } from "./disturber";
import { type Hub, hostOf, nowSecond, startHub } from "./rig";

const SECRET = "wwe_not-to-be-shown";

let hub: Hub;
let ca: string;
const urls = { tls: "", stranger: "", redirect: "" };

async function portOf(server: Server) {
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return (server.address() as AddressInfo).port;
}

beforeAll(async () => {
  hub = await startHub();
  const authority = certificate("Made-up CA");
  const signed = certificate(
    "hub",
    "-CA",
    authority.cert,
    "-CAkey",
    authority.key,
    "-addext",
    "subjectAltName=IP:127.0.0.1",
  );
  const pair = { cert: readFileSync(signed.cert), key: readFileSync(signed.key) };
  const inFrontOfHub = createTlsServer(pair, (near) => {
    const far = connect(hub.port, "127.0.0.1").on("error", () => near.destroy());
    near
      .on("error", () => far.destroy())
      .pipe(far)
      .pipe(near);
  });
  ca = authority.cert;
  urls.tls = `https://127.0.0.1:${await portOf(inFrontOfHub)}`;
  urls.stranger = `http://127.0.0.1:${await portOf(createHttpServer((_, answer) => answer.end("It works!")))}`;
  const redirecting = createHttpServer((_, answer) => answer.writeHead(308, { location: urls.tls }).end());
  urls.redirect = `http://127.0.0.1:${await portOf(redirecting)}`;
});
afterAll(cleanUp);

async function expectOneLine(args: string[], advice: RegExp, env = {}) {
  const result = await runWarpwatch(["agent", "--enrol-only", "--state", scratchFolder(), ...args], env);
  expect(result).toEqual({ status: 2, stdout: "", stderr: expect.stringMatching(/^warpwatch: [^\n]+\n$/) });
  expect(result.stderr).toMatch(advice);
  expect(result.stderr).not.toContain(SECRET);
}

describe("one line says what to do", () => {
  test.each<[string, () => string | Promise<string>, RegExp]>([
    ["no scheme", () => "localhost:4680", /starts with http:\/\/ or https:\/\//],
    ["a token for a URL", () => SECRET, /--hub must be a URL/],
    ["a password in the URL", () => `http://me:${SECRET}@127.0.0.1`, /A token goes in --token/],
    // A label of over 63 letters fails in the resolver, so no name server is asked.
    ["a name that does not resolve", () => `http://${"x".repeat(64)}.invalid`, /does not resolve/],
    ["a closed port", async () => `http://127.0.0.1:${await freePort()}`, /refused\. Check that the hub runs/],
    ["another kind of server", () => urls.stranger, /not a Warpwatch hub/],
    ["a redirect", () => urls.redirect, /Give the final address/],
    ["https to a plain hub", () => hub.url.replace("http", "https"), /Try http:\/\//],
    ["http to a TLS hub", () => urls.tls.replace("https", "http"), /put https:\/\/ in --hub/],
    ["an untrusted certificate", () => urls.tls, /not trusted.*--ca FILE/],
    ["a wrong token", () => hub.url, /token is wrong or was revoked\. Make a new one/],
  ])("about %s", async (_, url, advice) => expectOneLine(["--hub", await url(), "--token", SECRET], advice));

  test("about a certificate for another name, or one that has expired", async () => {
    await expectOneLine(["--hub", urls.tls.replace("127.0.0.1", "localhost"), "--ca", ca], /not for localhost/);
    const clock = disturber();
    clock.stepClock(30 * 86_400);
    await expectOneLine(["--hub", urls.tls, "--ca", ca], /has expired.*Renew it/, clock.env);
  });

  test("about a missing token, or files that are not what they should be", async () => {
    const junk = join(scratchFolder(), "junk.pem");
    writeFileSync(junk, "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n");
    await expectOneLine(["--hub", hub.url], /Give --token an enrolment token/);
    await expectOneLine(["--hub", hub.url, "--token-file", SECRET], /Cannot read the file that --token-file names/);
    await expectOneLine(["--hub", urls.tls, "--ca", junk], /Cannot use --ca .*PEM file/);
  });
});

describe.concurrent("the resident agent", () => {
  test("ends with status 2 on a refused token", async () => {
    const agent = hostOf(hub).start(["--token", SECRET]);
    expect(await agent.closed).toBe(2);
    expect(agent.output()).toMatch(/^warpwatch: The hub refused this host: [^\n]+\n$/);
  });

  test("goes on sampling when it cannot trust the hub, says so once, and reports given the CA", async () => {
    const host = hostOf(hub, { url: urls.tls });
    await host.start().printed(/not trusted/);
    await host.samples(4);
    expect(await host.agent.stop()).toBe(0);
    expect(host.agent.output()).toMatch(/^Cannot reach the hub [^\n]+\n$/);
    expect(await host.record()).toBeUndefined();

    const tokenFile = join(scratchFolder(), "token");
    writeFileSync(tokenFile, `${hub.token}\n`);
    host.start(["--ca", ca, "--token-file", tokenFile, "--label", "team=a,b", "--label", "rack=1,row=2"]);
    await host.reports(5, nowSecond() - 600);
    await until("the labels", async () => (await host.record())?.labels.row);
    expect((await host.record())?.labels).toEqual({ team: "a,b", rack: "1", row: "2" });
  });
});
