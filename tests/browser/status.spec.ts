import { expect } from "@playwright/test";
import { limits } from "@warpwatch/model";
import { expectAccessible } from "./accessible";
import { test } from "./fixtures";

test("the status page tells how the hub is doing, and an admin is led there when the fleet is too large", async ({
  page,
  visit,
}) => {
  const card = (name: string) => page.getByRole("region", { name, exact: true });
  await visit("/settings");
  await page.getByRole("link", { name: "Status" }).click();
  await expect(card("Ingest")).toContainText(/Samples a second[1-9]/);
  await expect(card("Lag")).toContainText(/at most \d+ (s|min) behind/);
  await expect(card("Database")).toContainText(/Growth a daytoo early.*embedded.*Free space[\d.]+ [MGT]iB/);
  await expect(card("Agent versions")).toContainText(/current.*trainer/);
  await expect(card("Move to PostgreSQL")).toBeHidden();

  // The hub's own tests enrol that many GPUs.
  const capacity = { database: "embedded", gpus: 12_345, maxGpus: limits.embeddedGpus, outgrown: true };
  await page.route("**/api/v1/status/capacity", (route) => route.fulfill({ json: capacity }));
  await page.route("**/api/v1/status", async (route) =>
    route.fulfill({ json: { ...(await (await route.fetch()).json()), capacity } }),
  );
  await page.setViewportSize({ width: 320, height: 700 });
  await visit("/");
  const averages = card("Load").getByText("1, 5, 15 min", { exact: true });
  expect(await averages.evaluate((name) => name.scrollWidth - name.clientWidth)).toBe(0);
  await expect(page.getByText("The fleet has 12,345 GPUs")).toBeVisible();
  await page.getByRole("link", { name: "Move to PostgreSQL" }).click();
  await expect(card("Move to PostgreSQL")).toContainText(/warpwatch backup.*DATABASE_URL=.*warpwatch restore/);
  await expectAccessible(page);
  await page.unrouteAll({ behavior: "ignoreErrors" });
});
