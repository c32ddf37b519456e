import { randomUUID } from "node:crypto";
import { test as base, expect, type Page } from "@playwright/test";
import { killInstalledAgents } from "../install/target-host";
import { h200, h200Second, h200Trace, machineWith, madeUpGpu, type StandInGpu, standIn } from "../stand-in";
import { type HubProcess, startHubProcess } from "../support/hub-process";
import { cleanUp, scratchFolder, startWarpwatch } from "../support/processes";
import { until } from "../support/wait";

export const PASSWORD = "a password for tests";

/** A real agent on a stand-in driver, once the hub has a sample of it. */
export async function startHost(hub: HubProcess, name: string, gpus: StandInGpu[], labels = {}) {
  const { token } = await hub.api.post("/enrolment-tokens", { labels });
  const driver = standIn(machineWith(...gpus));
  const args = ["agent", "--hub", hub.url, "--name", name, "--state", scratchFolder()];
  const agent = startWarpwatch(args, { ...driver.env, WARPWATCH_TOKEN: token });
  const { id } = await until(`a sample of ${name}`, async () => {
    const { items } = await hub.api.get("/hosts");
    return items.find((host) => host.name === name && host.sampledAt && host.gpuCount === gpus.length);
  });
  return { id, name, driver, agent, gpuIds: gpus.map(({ uuid }) => uuid) };
}

async function startFleet() {
  const hub = await startHubProcess({ pages: true });
  const gpus = [
    madeUpGpu(0),
    madeUpGpu(1, { utilization: 0, memoryUsed: 0 }),
    madeUpGpu(2, { utilization: undefined, memoryUsed: 0 }),
    h200({ trace: h200Trace.map(h200Second) }),
  ];
  return { hub, host: await startHost(hub, "trainer", gpus, { rack: "a1" }) };
}

export const connection = (page: Page) => page.getByRole("status", { name: "Connection" });
export const button = (within: Pick<Page, "getByRole">, name: string) =>
  within.getByRole("button", { name, exact: true });
export const chart = (page: Page, title: string) => page.getByRole("region", { name: `${title} chart`, exact: true });

type Fleet = Awaited<ReturnType<typeof startFleet>>;

interface Fixtures {
  /** Opens a page of the shared hub as a new user with that role. */
  visit(path: string, role?: string): Promise<{ id: string; name: string }>;
  scriptErrors: string[];
}

export const test = base.extend<Fixtures, { fleet: Fleet; processes: null }>({
  processes: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
    async ({}, use) => {
      await use(null);
      killInstalledAgents();
      await cleanUp();
    },
    { scope: "worker", auto: true },
  ],
  fleet: [async ({ processes: _ }, use) => use(await startFleet()), { scope: "worker", timeout: 120_000 }],
  visit: ({ page, fleet }, use) =>
    use(async (path, role = "admin") => {
      const credentials = { name: `${role}-${randomUUID().slice(0, 8)}`, password: PASSWORD };
      const user = await fleet.hub.api.post("/users", { ...credentials, role });
      await page.request.post(`${fleet.hub.url}/api/v1/session`, { data: credentials, failOnStatusCode: true });
      await page.goto(fleet.hub.url + path);
      await expect(connection(page)).toHaveText("Live");
      return user;
    }),
  scriptErrors: [
    async ({ page }, use) => {
      const errors: string[] = [];
      page.on("pageerror", (error) => errors.push(error.message));
      page.on(
        "console",
        (message) => message.text().includes("Content Security Policy") && errors.push(message.text()),
      );
      await use(errors);
      expect(errors).toEqual([]);
    },
    { auto: true },
  ],
});
