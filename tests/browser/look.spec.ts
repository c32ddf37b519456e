import { expect } from "@playwright/test";
import { apiAt } from "../support/api";
import { freePort, startWarpwatch } from "../support/processes";
import { until } from "../support/wait";
import { expectAccessible } from "./accessible";
import { button, connection, test } from "./fixtures";

test("the demo's pages say so, and are accessible when light and wide or dark and narrow", async ({ page }) => {
  const address = `127.0.0.1:${await freePort()}`;
  const demo = startWarpwatch(["demo", "--listen", address, "--hosts", "6", "--usage-days", "0"]);
  await demo.printed(/Warpwatch is running/);
  const api = apiAt(`http://${address}`, {});
  const gpu = await until("a sample", async () => (await api.get("/gpus")).items.find(({ sampledAt }) => sampledAt));

  for (const [path, sign] of [
    ["/", page.getByText("6 simulated hosts")],
    [`/hosts/${gpu.hostId}`, page.getByText("steps of")],
    [`/gpus/${gpu.id}`, page.getByText("steps of")],
    ["/alerts/drift", page.getByRole("heading", { level: 1 })],
    ["/reference", page.getByText("/fleet/history").filter({ visible: true }).first()],
    ["/settings/retention", page.getByLabel("Every second")],
    ["/no/such/page", page.getByText("There is no such page")],
  ] as const) {
    await page.setViewportSize({ width: 1400, height: 900 });
    await page.emulateMedia({ colorScheme: "light" });
    await page.goto(`http://${address}${path}`);
    await expect(sign).toBeVisible();
    await expect(page.getByText("Every host, user and value here is made up")).toBeVisible();
    await button(page, "Pause updates").click();
    await expectAccessible(page);
    await page.setViewportSize({ width: 375, height: 800 });
    await page.emulateMedia({ colorScheme: "dark" });
    await expect(connection(page)).toBeInViewport({ ratio: 1 });
    await expectAccessible(page);
  }
  await demo.stop();
});

test("sign-in, the heat map and the dialogs are accessible", async ({ page, visit, fleet }) => {
  await page.goto(`${fleet.hub.url}/sign-in`);
  await expectAccessible(page);
  await visit("/?view=heat");
  await expect(page.getByText("made up")).toHaveCount(0);
  await button(page, "Add host").click();
  await button(page, "Create the command").click();
  await expect(button(page, "Copy")).toBeVisible();
  await expectAccessible(page);
  await page.keyboard.press("Escape");
  await expect(button(page, "Add host")).toBeFocused();
  await expectAccessible(page);
  await page.keyboard.press("Control+k");
  await expect(page.getByRole("option", { name: "trainer" })).toBeVisible();
  await expectAccessible(page);
});

test("a chosen theme is in the page before any script runs", async ({ page, visit }) => {
  await visit("/settings");
  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const light = await background();
  await page.getByRole("radio", { name: "Dark" }).click();
  const dark = await background();
  expect(dark).not.toBe(light);

  await page.route("**/*.js", (route) => route.abort());
  await page.reload();
  expect(await background()).toBe(dark);
});
