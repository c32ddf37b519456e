import { expect } from "@playwright/test";
import { madeUpGpu, nvmlError } from "../stand-in";
import { startProcess } from "../support/processes";
import { button, chart, startHost, test } from "./fixtures";

test("filters live in the URL, and a GPU that reports no load is not free", async ({ page, visit, fleet }) => {
  await visit("/");
  const cells = page.getByRole("article", { name: "trainer" }).getByRole("link", { name: /GPU \d/ });
  await expect(cells).toHaveCount(4);
  await expect(cells.nth(2)).toContainText("not reported");

  await page.getByLabel("State").selectOption("Free");
  await page.getByLabel("Group").selectOption("Group by rack");
  await page.getByRole("searchbox").pressSequentially("rack=a1 made-up");
  await expect(page).toHaveURL(/q=rack%3Da1\+made-up/);
  await page.reload();
  await expect(cells).toHaveCount(1);
  await expect(cells).toContainText("free#1");
  await expect(page.getByRole("searchbox")).toHaveValue("rack=a1 made-up");
  await expect(page.getByRole("heading", { name: "rack=a1" })).toBeVisible();

  await page.getByRole("radio", { name: "Heat map" }).click();
  await page.getByLabel("Heat map of GPUs").press("ArrowRight");
  await expect(page.getByText("trainer GPU 1 · Made-up GPU")).toBeVisible();
  await page.keyboard.press("Enter");
  await expect(page).toHaveURL(`${fleet.hub.url}/gpus/${fleet.host.gpuIds[1]}`);
});

test("Ctrl+K leads to a GPU, whose terms explain themselves on focus", async ({ page, visit }) => {
  await visit("/settings");
  await page.keyboard.press("Control+k");
  await page.keyboard.type("trainer h200");
  await expect(page.getByRole("option", { name: "trainer GPU 3", selected: true })).toBeVisible();
  await page.keyboard.press("Enter");
  await expect(page).toHaveTitle("trainer GPU 3 · Warpwatch");
  await button(page, "Core clock").focus();
  await expect(page.getByRole("tooltip")).toContainText("streaming multiprocessors");
});

test("a host's markup stays text through its whole life", async ({ page, visit, fleet: { hub } }) => {
  const markup = "<img src=x data-injected>";
  const job = startProcess(process.execPath, ["-e", "setInterval(() => {}, 1000)", markup]);
  const gpu = madeUpGpu(7, { name: `${markup} model`, compute: [{ pid: job.child.pid, bytes: 2 ** 30 }] });
  const host = await startHost(hub, `${markup} host`, [gpu, madeUpGpu(8)], { note: markup });
  await visit("/");
  await expect(page.getByRole("article", { name: host.name })).toContainText(`note=${markup}`);
  await page.getByRole("link", { name: host.name, exact: true }).click();
  await expect(page).toHaveTitle(`${host.name} · Warpwatch`);
  await expect(page.getByRole("region", { name: "Processes table" })).toContainText(markup);
  await expect(page.getByRole("region", { name: "GPUs table" })).toContainText(`${markup} model`);
  await expect(page.locator("[data-injected]")).toHaveCount(0);

  const dialog = page.getByRole("dialog");
  await test.step("a lost GPU is named, and marked on the time axis", async () => {
    host.driver.changeGpu(1, { error: nvmlError.gpuIsLost });
    await expect(page.getByRole("row", { name: /GPU 1/ }).first()).toContainText("lost");
    // Stopping sends the event now, rather than with the minute.
    await host.agent.stop();
    await page.reload();
    await expect(page.getByRole("region", { name: "Events table" })).toContainText("GPU 1 is lost");
    await expect(chart(page, "Power").getByTitle(/GPU 1 is lost/)).toBeVisible();
  });

  await test.step("labels are edited, and a bad one is refused at its field", async () => {
    await button(page, "Edit labels").click();
    await dialog.getByLabel("Labels").fill("no sign");
    await button(dialog, "Save").click();
    await expect(dialog.getByLabel("Labels")).toHaveAccessibleDescription(/write a label as key=value/);
    await dialog.getByLabel("Labels").fill("row=7, north");
    await button(dialog, "Save").click();
    await expect(page.getByRole("main").getByText("row=7, north")).toBeVisible();
  });

  for (const [action, outcome] of [
    ["Retire", page.getByText(/^Retired on/)],
    ["Restore", button(page, "Edit labels")],
    ["Delete", page.getByRole("article", { name: "trainer" })],
  ] as const) {
    await button(page, action).click();
    await button(dialog, action).click();
    await expect(outcome).toBeVisible();
  }
  await expect(page.getByRole("article")).toHaveCount(1);
  await page.goto(`${hub.url}/hosts/${host.id}`);
  await expect(page.getByRole("heading", { name: "There is no such host" })).toBeVisible();
  await job.stop();
});
