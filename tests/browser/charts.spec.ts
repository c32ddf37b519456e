import { expect, type Locator, type Page } from "@playwright/test";
import { startHubProcess } from "../support/hub-process";
import { until } from "../support/wait";
import { button, chart, connection, test } from "./fixtures";

const query = (page: Page) => new URL(page.url()).searchParams;
const spanOf = async (plot: Locator) => ({
  from: Number(await plot.getAttribute("aria-valuemin")),
  to: Number(await plot.getAttribute("aria-valuemax")),
});

/** For each column of the plot, left to right: how high the blue line is, from 0 to 100, or null where there is none. */
function drawnLine(within: Locator) {
  return within.locator("canvas").evaluate((canvas: HTMLCanvasElement) => {
    const [width, height] = [canvas.width - 72 - 10, canvas.height - 8 - 22];
    const { data } = canvas.getContext("2d").getImageData(72, 8, width, height);
    return Array.from({ length: width }, (_, x) => {
      for (let y = 0; y < height; y++) {
        const [red, , blue, alpha] = data.subarray((y * width + x) * 4);
        if (alpha > 100 && blue - red > 100) return 100 - (100 * y) / height;
      }
      return null;
    });
  });
}

const latestDrawn = async (within: Locator) =>
  (await drawnLine(within)).findLast((value) => value !== null) ?? Number.NaN;

test("a chart follows the GPU, stands still while paused, and catches up", async ({
  page,
  visit,
  fleet: { hub, host },
}) => {
  await visit(`/gpus/${host.gpuIds[0]}?range=1m`);
  const load = chart(page, "Utilisation");
  const loadAtHub = async () => (await hub.api.get(`/gpus/${host.gpuIds[0]}`)).metrics.utilizationPercent;
  await expect.poll(() => latestDrawn(load)).toBeCloseTo(42, -1);
  await expect(page.getByText(/^Not reported by this GPU: SM activity, Tensor activity/)).toBeVisible();
  await expect(page.getByRole("region", { name: "Current values" })).toContainText("power cap");

  host.driver.changeGpu(0, { utilization: 90 });
  await expect.poll(() => latestDrawn(load)).toBeCloseTo(90, -1);

  await button(page, "Pause updates").click();
  await expect(connection(page)).toHaveText("Paused");
  const paused = await spanOf(load.getByRole("slider"));
  // The page is never sent this value live.
  host.driver.changeGpu(0, { utilization: 65 });
  await until("the hub to see it", async () => (await loadAtHub()) === 65);
  host.driver.changeGpu(0, { utilization: 42 });
  await until("the hub to move on", async () => (await loadAtHub()) === 42);
  await expect(page.getByText(/These values are from \d+ s ago/)).toBeVisible();
  expect(await spanOf(load.getByRole("slider"))).toEqual(paused);
  await expect(load.getByRole("list")).toHaveText("90 %");

  await button(page, "Resume updates").click();
  await expect.poll(() => latestDrawn(load)).toBeCloseTo(42, -1);
  const slider = load.getByRole("slider");
  const stepsToMissedValue = async () => {
    const { from } = await spanOf(slider);
    await slider.press(Number(await slider.getAttribute("aria-valuenow")) > from + 20 ? "ArrowLeft" : "End");
    return (await load.getByRole("list").innerText()).includes("65 %");
  };
  await expect.poll(stepsToMissedValue, { intervals: [0] }).toBe(true);
});

test("dragging zooms every chart and fetches finer data, and Back undoes it", async ({ page, visit, fleet }) => {
  await visit(`/hosts/${fleet.host.id}?range=1h`);
  await expect(page.getByText("steps of 5 s")).toBeVisible();
  const plot = chart(page, "Utilisation").getByRole("slider");
  await expect.poll(() => latestDrawn(chart(page, "Utilisation"))).toBeGreaterThan(0);
  const { x, y, width, height } = await plot.boundingBox();
  const right = x + width - 11;
  await page.mouse.move(right - (width - 82) / 6, y + height / 2);
  await page.mouse.down();
  await page.mouse.move(right, y + height / 2, { steps: 4 });
  await page.mouse.up();

  await expect(page.getByText("steps of 1 s")).toBeVisible();
  const [from, to] = ["from", "to"].map((name) => Date.parse(query(page).get(name)) / 1000);
  expect(to - from).toBeCloseTo(600, -2);
  expect(await spanOf(chart(page, "Power").getByRole("slider"))).toEqual({ from, to });

  await plot.press("+");
  await expect.poll(async () => (await spanOf(plot)).from).toBeGreaterThan(from);
  await page.goBack();
  await expect.poll(() => spanOf(plot)).toEqual({ from, to });
  await button(page, "Reset zoom").click();
  await expect(page.getByText("steps of 5 s")).toBeVisible();
  expect([...query(page)]).toEqual([["range", "1h"]]);
});

test("the crosshair is shared, and reads nothing where there is no sample", async ({ page, visit, fleet }) => {
  await visit(`/gpus/${fleet.host.gpuIds[0]}?range=1h`);
  const power = chart(page, "Power").getByRole("list");
  await expect(power).toHaveText("95.5 W");
  await chart(page, "Utilisation").getByRole("slider").press("Home");
  await expect(power).toHaveText("–");

  await page.getByRole("radio", { name: "1y" }).click();
  await expect(page.getByText(/steps of \d+ h/)).toBeVisible();
  await expect(power).toHaveText("95.5 W");
});

test("a page reconnects after the hub is killed, and its chart has the seconds it missed", async ({
  page,
  visit,
  fleet,
}) => {
  await visit(`/gpus/${fleet.host.gpuIds[0]}?range=5m`);
  const load = chart(page, "Utilisation");
  await until("a line", async () => (await drawnLine(load)).some((y) => y !== null));
  const { port, data, running } = fleet.hub;
  await running.stop("SIGKILL");
  await expect(connection(page)).toHaveText("Disconnected");

  // Only the agent's spool ever sees this value.
  fleet.host.driver.changeGpu(0, { utilization: 15 });
  await expect(page.getByText(/These values are from ([4-9]|\d\d) s ago/)).toBeVisible();
  fleet.host.driver.changeGpu(0, { utilization: 42 });
  fleet.hub = await startHubProcess({ pages: true, port, data });

  await expect(connection(page)).toHaveText("Live");
  await until("the missed seconds", async () => (await drawnLine(load)).some((y) => y !== null && y < 20));
  await expect(load.getByRole("list")).toHaveText("42 %");
});

test("a page stays live when the code of its charts fails to load", async ({ page, visit, fleet }) => {
  await page.route("**/_next/static/**/*.js", async (route) => {
    const response = await route.fetch();
    const isChartJs = (await response.text()).includes("Canvas is already in use");
    await (isChartJs ? route.abort() : route.fulfill({ response }));
  });
  await visit(`/gpus/${fleet.host.gpuIds[0]}`);
  const load = chart(page, "Utilisation");
  await expect(load.getByText("The chart did not load")).toBeVisible();
  fleet.host.driver.changeGpu(0, { utilization: 42 });
  await expect(load.getByRole("list")).toHaveText("42 %");
  await page.unrouteAll({ behavior: "ignoreErrors" });
});
