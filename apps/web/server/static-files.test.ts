import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { openStaticFiles } from "./static-files";

async function served() {
  const build = mkdtempSync(join(tmpdir(), "warpwatch-static-"));
  const chunks = join(build, "static/chunks");
  mkdirSync(chunks, { recursive: true });
  for (const name of ["a.js", "b.css", "c.map", "../outside.js"]) writeFileSync(join(chunks, name), `this is ${name}`);
  const serve = await openStaticFiles(build);
  const server = createServer(async (request, response) => {
    if (!(await serve(request, response))) response.end("left to Next");
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => {
    server.close();
    rmSync(build, { recursive: true });
  });
  const ask = (name, encoding = "gzip, deflate, br") =>
    fetch(`http://127.0.0.1:${server.address().port}/_next/static/chunks/${name}`, {
      headers: { "accept-encoding": encoding },
    });
  return { ask, remove: (name) => rmSync(join(chunks, name)) };
}

test("a script or style is read once, and sent compressed", async () => {
  const { ask, remove } = await served();
  expect((await ask("b.css")).headers.get("content-type")).toContain("text/css");
  expect(await (await ask("a.js")).text()).toBe("this is a.js");
  remove("a.js");
  const again = await ask("a.js");
  expect([await again.text(), again.headers.get("content-encoding")]).toEqual(["this is a.js", "gzip"]);
});

test("other files, vanished ones and clients that take no gzip are left to Next", async () => {
  const { ask, remove } = await served();
  remove("b.css");
  for (const asked of [["c.map"], ["b.css"], ["..%2Foutside.js"], ["a.js", "identity"], ["a.js", "br, gzip;q=0"]]) {
    expect(await (await ask(...asked)).text()).toBe("left to Next");
  }
});
