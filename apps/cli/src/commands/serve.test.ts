import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { get } from "node:https";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { ADMIN_TOKEN, apiAt } from "../../../../tests/support/api";
import { startHubProcess } from "../../../../tests/support/hub-process";
import {
  cleanUp,
  repositoryRoot,
  runWarpwatch,
  scratchFolder,
  startProcess,
} from "../../../../tests/support/processes";
import { migratedDataFolder } from "../../../../tests/support/stores";
import { until } from "../../../../tests/support/wait";

afterAll(cleanUp);

test("a first start watches its own machine and prints the link; a lost password is reset while it runs", async () => {
  const data = await migratedDataFolder();
  const hub = await startHubProcess({ data, localAgent: true, env: { WARPWATCH_KEEP_SECONDS_DAYS: "3" } });
  const [, token] = await hub.running.printed(/\/setup#(\S+)/);
  const anyone = apiAt(hub.url, {});
  const created = await anyone.send("POST", "/setup", { token, name: "admin", password: "the lost password" });
  const browser = apiAt(hub.url, { cookie: `${created.headers.get("set-cookie")}`.split(";")[0] });
  const host = await until("its own host", async () =>
    (await browser.get("/hosts")).items.find(({ sampledAt }) => sampledAt),
  );
  expect(host.metrics.hostMemoryUsedBytes).toBeGreaterThan(0);
  expect(await browser.get("/settings")).toMatchObject({
    retention: { secondsDays: 3 },
    retentionFixed: ["secondsDays"],
  });

  const reset = (name: string, input: string) =>
    runWarpwatch(["user", "reset-password", name, "--data", data], {}, input);
  expect(await reset("admin", "short\n")).toMatchObject({ status: 2, stderr: expect.stringMatching(/at least 8/) });
  expect(await reset("absent", "")).toMatchObject({ status: 2, stderr: expect.stringMatching(/no user absent/) });
  expect((await reset("Admin", "the new password\r\n")).status).toBe(0);
  expect((await browser.send("GET", "/session")).status).toBe(401);
  expect(await anyone.post("/session", { name: "admin", password: "the new password" })).toMatchObject({
    role: "admin",
  });

  const busy = await runWarpwatch(["serve", "--listen", `127.0.0.1:${hub.port}`, "--data", scratchFolder()]);
  expect(busy).toMatchObject({ status: 2, stderr: expect.stringMatching(/^warpwatch: .*port is in use.*\n$/) });

  expect(await hub.running.stop()).toBe(0);
  for (const secret of [ADMIN_TOKEN, token, "the lost password", "wwe_"])
    expect(hub.running.stderr).not.toContain(secret);
  const listed = await runWarpwatch(["user", "list", "--json"], { WARPWATCH_DATA: data });
  expect(JSON.parse(listed.stdout).items).toMatchObject([{ name: "admin", role: "admin" }]);

  const again = await startHubProcess({ data, localAgent: true });
  await until("the same host to return", async () => (await again.api.get(`/hosts/${host.id}`)).state === "online");
  expect(again.running.stdout).not.toContain("/setup");
  expect(await again.running.stop("SIGHUP")).toBe(0);
});

test("over TLS it still watches its own machine, and hands out the certificate but never the key beside it", async () => {
  const [key, cert, both] = ["key", "cert", "both"].map((name) => join(scratchFolder(), name));
  const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=hub.test".split(" ");
  execFileSync("openssl", [...request, "-keyout", key, "-out", cert], { stdio: "ignore" });
  const ca = readFileSync(cert, "utf8");
  writeFileSync(both, readFileSync(key, "utf8") + ca);
  const args = ["--tls-cert", both, "--tls-key", both];
  const hub = await startHubProcess({ data: await migratedDataFolder(), localAgent: true, args });
  const read = (path: string) =>
    new Promise<string>((resolve, reject) => {
      const options = { ca, servername: "hub.test", headers: { authorization: `Bearer ${ADMIN_TOKEN}` } };
      get(hub.url + path, options, (response) => resolve(response.toArray().then((chunks) => chunks.join("")))).on(
        "error",
        reject,
      );
    });
  await until("its own host", async () => JSON.parse(await read("/api/v1/hosts")).items[0].state === "online");
  const installer = await read("/install/agent.sh");
  expect(installer).toContain(ca.split("\n")[1]);
  expect(installer).not.toContain("PRIVATE KEY");
});

test("a log on a full disk does not stop it", async () => {
  const serve = [process.execPath, join(repositoryRoot, "bin/warpwatch.js"), "serve", "--no-pages"];
  const flags = ["--listen", "127.0.0.1:0", "--data", await migratedDataFolder()];
  const running = startProcess("sh", ["-c", 'exec "$@" 2>/dev/full', "sh", ...serve, ...flags], {
    WARPWATCH_ADMIN_TOKEN: ADMIN_TOKEN,
  });
  const [, url] = await running.printed(/running at (\S+)/);
  await until("its own host", async () => (await apiAt(url).get("/hosts")).items[0].sampledAt);
  expect(await running.stop()).toBe(0);
});

test.concurrent.each([
  [["--listen", "nowhere"], /Give HOST:PORT/],
  [["--public-url", "https://gpus.example.org/warpwatch"], /no path/],
  [["--keep-hours-days", "0"], /from 1 to 36500/],
  [["--tls-key", "key.pem"], /both --tls-cert and --tls-key/],
  [["--tls-cert", "absent.pem", "--tls-key", "absent.pem"], /--tls-cert: .*no such file/],
  [["--tls-ca", "package.json"], /holds no PEM certificate/],
])("serve %j gets one line and status 2", async (args, reason) => {
  const { status, stderr } = await runWarpwatch([
    "serve",
    "--listen",
    "127.0.0.1:0",
    "--data",
    scratchFolder(),
    ...args,
  ]);
  expect([status, stderr.trim().split("\n")]).toEqual([2, [expect.stringMatching(reason)]]);
});
