import { expect } from "@playwright/test";
import { startWarpwatch } from "../support/processes";
import { until } from "../support/wait";
import { expectAccessible } from "./accessible";
import { button, test } from "./fixtures";

test("runs are started, watched, cancelled, compared, reported and scheduled", async ({ page, fleet, visit }) => {
  const { api, url } = fleet.hub;
  const { token } = await api.post("/enrolment-tokens", {});
  const simulation = startWarpwatch([
    "simulate",
    "--hub",
    url,
    "--token",
    token,
    "--hosts",
    "1",
    "--gpus",
    "2",
    "--idle",
  ]);
  const host = await until("a simulated host", async () =>
    (await api.get("/hosts")).items.find(({ simulated, sampledAt }) => simulated && sampledAt),
  );
  const link = (name: string) => page.getByRole("link", { name, exact: true });
  const card = (name: string) => page.getByRole("region", { name, exact: true });
  const state = page.getByRole("status", { name: "State of the run" });
  const request = { hosts: [host.name], probes: ["bandwidth"] };
  const links = [];
  await page.routeWebSocket(/socket\.io/, (socket) => void links.push(socket.connectToServer()));

  try {
    await test.step("the host's page fills the form in, and the run shows its results", async () => {
      await api.post("/runs", request);
      await visit(`/hosts/${host.id}`, "operator");
      await link("Benchmark").click();
      await expect(card("Preview")).toContainText("2 GPUs in 1 host");
      await page.getByLabel("Bandwidth").check();
      await page.getByLabel("Share GPUs").check();
      await page.getByLabel("Hosts at once").fill("0");
      await button(page, "Start run").click();
      await expect(page.getByLabel("Hosts at once")).toHaveAttribute("aria-invalid", "true");
      await expectAccessible(page);
      await page.getByLabel("Hosts at once").fill("");
      await button(page, "Start run").click();
      await expect(state).toHaveText("done");
      await expect(page.getByRole("progressbar", { name: host.name })).toHaveText("2 of 2 steps");
      await expect(page.getByRole("region", { name: /^GPU 1/ })).toContainText(/copy[\d,]+ GB\/s/);
      await expectAccessible(page);
    });

    await test.step("its report has the floor that is set, and prints without the navigation", async () => {
      await link("Report").click();
      await link("Floors").click();
      await button(page, "Add a floor").click();
      await page.getByLabel("Measurement").fill("copy");
      await page.getByLabel("Floor", { exact: true }).fill("1234");
      await button(page, "Save").click();
      await expect(card("Acceptance floors")).toContainText("1234");
      await page.goBack();
      await expect(card("Floors").getByRole("row", { name: /copy 1234/ })).toHaveCount(2);
      await expect(card("Results").getByRole("row")).toHaveCount(3);
      await expectAccessible(page);
      await page.emulateMedia({ media: "print" });
      await expect(page.getByRole("navigation")).toHaveCount(0);
      await expect(page.getByRole("heading", { name: `Acceptance report: ${host.name}` })).toBeVisible();
      await page.emulateMedia({ media: "screen" });
    });

    await test.step("two runs are compared", async () => {
      await link("Runs").first().click();
      await page.getByRole("checkbox").nth(0).check();
      await page.getByRole("checkbox").nth(1).check();
      await link("Compare the two").click();
      await expect(card("Medians").getByRole("row", { name: /copy .* GB\/s .* GB\/s .*%/ })).toBeVisible();
      await expect(card("Single GPUs").getByRole("link", { name: `${host.name} GPU 1` })).toHaveCount(3);
      await expectAccessible(page);
    });

    await test.step("a GPU's page draws the trend of the two", async () => {
      await link(`${host.name} GPU 1`).first().click();
      const canvas = page
        .getByRole("img", { name: /^Trend of/ })
        .first()
        .locator("canvas");
      const isPainted = (own: HTMLCanvasElement) =>
        own.getContext("2d").getImageData(0, 0, own.width, own.height).data.some(Boolean);
      await expect.poll(() => canvas.evaluate(isPainted)).toBe(true);
    });

    await test.step("a run for later waits, and is seen to be cancelled after a reconnect", async () => {
      await page.goto(`${url}/runs/new?hosts=${host.name}&when=later`);
      await page
        .getByLabel("Time", { exact: true })
        .fill(new Date(Date.now() + 2 * 86_400_000).toISOString().slice(0, 16));
      await button(page, "Queue run").click();
      await expect(card("Hosts")).toContainText("Waiting for the start");
      await links.at(-1).close();
      await button(page, "Cancel run").click();
      await button(page.getByRole("dialog"), "Cancel run").click();
      await expect(state).toHaveText("cancelled");
    });

    await test.step("a schedule is made, edited, disabled and deleted", async () => {
      await page.goto(`${url}/runs/new?hosts=${host.name}&when=cron`);
      await page.getByLabel("Schedule's name").fill("Weekly");
      await page.getByLabel("Cron pattern").fill("30 4 * * 1");
      await page.getByLabel("Time zone").selectOption("Asia/Tokyo");
      await expect(card("Preview")).toContainText(/Next, in Asia\/Tokyo\s*Monday.*04:30/);
      await button(page, "Save schedule").click();
      await link("Edit").click();
      await page.getByLabel("Cron pattern").fill("0 5 * * 2");
      await button(page, "Save schedule").click();
      await button(page, "Disable").click();
      await expect(card("Schedules")).toContainText(/Weekly.*0 5 \* \* 2 Asia\/Tokyo\s*disabled/);
      await expectAccessible(page);
      await button(page, "Delete").click();
      await button(page.getByRole("dialog"), "Delete").click();
      await expect(card("Schedules")).toContainText("No schedules yet");
    });
  } finally {
    await simulation.stop();
    await api.put("/acceptance-floors", { floors: [] });
    await api.delete(`/hosts/${host.id}`);
  }
});
