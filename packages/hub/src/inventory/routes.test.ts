import { inventoryColumns, inventoryPageSchema } from "@warpwatch/model";
import { afterAll, beforeAll, expect, test } from "vitest";
import { apiAt } from "../../../../tests/support/api";
import { startTestHub, type TestHub } from "../../../../tests/support/hub";
import { cleanUp } from "../../../../tests/support/processes";

let hub: TestHub;

async function host(name: string, labels: object, driverVersion: string | null, gpus: object[]) {
  const agent = await hub.agent({ name, labels });
  const listed = gpus.map((gpu, index) => ({ id: `${name}.${index}`, index, vendor: "nvidia", ...gpu }));
  agent.socket.emit("facts", { revision: 1, host: { hostname: name, driverVersion, compilers: [] }, gpus: listed });
  await agent.settled();
  return agent;
}

beforeAll(async () => {
  hub = await startTestHub();
  const h100 = { name: "H100", computeCapability: "9.0", powerLimitWatts: 700 };
  await host("n10", { rack: "=cmd()" }, "570.86.15", [h100, { ...h100, powerLimitWatts: 90 }]);
  await host("n2", { rack: "Zürich, 2" }, "570.86.15", [h100, { name: "Arc", vendor: "intel" }]);
  await host("n3", {}, "570.124.06", [{ name: "B200", computeCapability: "10.0", powerLimitWatts: 1000 }]);
  await host("login", {}, null, []);
  await hub.api.patch(`/hosts/${(await host("old", {}, "470.1", [h100])).hostId}`, { retired: true });
});
afterAll(async () => {
  await hub.stop();
  await cleanUp();
});

async function walk(query: string) {
  const ids = [];
  for (let cursor = ""; cursor !== null; ) {
    const page = inventoryPageSchema.parse(await hub.api.get(`/inventory?${query}&limit=2&cursor=${cursor}`));
    ids.push(...page.items.map(({ gpuId, values }) => gpuId ?? values.hostName));
    cursor = page.next;
  }
  return ids.join(" ");
}

test("there is a row for each GPU in service and each host with none, in any order, with unknown last", async () => {
  expect(await walk("")).toBe("login n2.0 n2.1 n3.0 n10.0 n10.1");
  expect(await walk("sort=powerLimitWatts")).toBe("n10.1 n2.0 n10.0 n3.0 login n2.1");
  expect(await walk("sort=-computeCapability")).toBe("n3.0 n2.0 n10.0 n10.1 login n2.1");
});

test("a filter joins facts of host, GPU and labels", async () => {
  expect(
    await hub.api.get(
      "/inventory?filter=driverVersion<570.100,powerLimitWatts>100,label.rack~zür&columns=gpuName,cores",
    ),
  ).toEqual({
    items: [{ hostId: expect.any(String), gpuId: "n2.0", values: { gpuName: "H100", cores: null } }],
    next: null,
    total: 1,
    hostCount: 1,
    labelColumns: ["label.rack"],
  });
  expect(await walk("filter=computeCapability=?")).toBe("login n2.1");
});

test("CSV has every row, and is documented", async () => {
  const response = await hub.api.send(
    "GET",
    "/inventory?format=csv&limit=1&filter=gpuIndex=0&columns=hostName,label.rack,compilers,cores",
  );
  expect(response.headers.get("content-type")).toContain("text/csv; charset=utf-8");
  expect(Buffer.from(await response.arrayBuffer()).toString()).toBe(
    `\ufeffhostName,label.rack,compilers,cores\r\nn2,"Zürich, 2",none,\r\nn3,,none,\r\nn10,'=cmd(),none,\r\n`,
  );
  const all = await (await hub.api.send("GET", "/inventory?format=csv&columns=*")).text();
  expect(all.split("\r\n")[0]?.split(",")).toEqual([...inventoryColumns.map(({ key }) => key), "label.rack"]);
  const { paths } = await hub.api.get("/openapi.json");
  expect(Object.keys(paths["/api/v1/inventory"].get.responses[200].content)).toEqual(["application/json", "text/csv"]);
});

test("values and models are counted", async () => {
  expect((await hub.api.get("/inventory/values?column=driverVersion")).items).toEqual([
    { value: "570.86.15", count: 4 },
    { value: "570.124.06", count: 1 },
    { value: null, count: 1 },
  ]);
  expect((await hub.api.get("/gpu-models")).items).toMatchObject([
    { name: "Arc", vendor: "intel", driverVersion: null, count: 1, sampleGpuId: "n2.1" },
    { name: "B200", computeCapability: "10.0", count: 1 },
    { name: "H100", driverVersion: "570.86.15", count: 3, hostNames: ["n2", "n10"] },
  ]);
});

test.each([
  ["/inventory?filter=cores>x", "filter"],
  ["/inventory?columns=os,nope", "columns"],
  [`/inventory?columns=${Array.from({ length: 257 }, (_, key) => `label.${key}`)}`, "columns"],
  ["/inventory?sort=-nope", "sort"],
  ["/inventory?cursor=junk", "cursor"],
  ["/inventory/values?column=nope", "column"],
  ["/events?kinds=a%00", "kinds"],
])("refusal %# names its field", async (path, field) => {
  expect(await (await hub.api.send("GET", path)).json()).toMatchObject({ status: 400, errors: [{ field }] });
});

test("nothing is given without signing in", async () => {
  expect((await apiAt(hub.url, {}).send("GET", "/inventory?format=csv")).status).toBe(401);
});
