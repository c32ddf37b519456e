import { expect } from "@playwright/test";
import { targetHost } from "../install/target-host";
import { machineWith, madeUpGpu, standIn } from "../stand-in";
import { startHubProcess } from "../support/hub-process";
import { expectAccessible } from "./accessible";
import { button, connection, PASSWORD, test } from "./fixtures";

test("the printed link creates the admin, who adds a host with the copied command", async ({ page, context }) => {
  const hub = await startHubProcess({ pages: true });
  const [setupPath] = await hub.running.printed(/\/setup#\S+/);

  await test.step("before the admin exists, sign-in says where the link is", async () => {
    await page.goto(hub.url);
    await expect(page.getByText("prints a one-time link")).toBeVisible();
  });

  await test.step("a short password is refused at its field", async () => {
    await page.goto(hub.url + setupPath, { waitUntil: "networkidle" });
    await page.getByLabel("Name").fill("first-admin");
    await page.getByLabel("Password").fill("short");
    await button(page, "Create admin").click();
    await expect(page.getByLabel("Password")).toHaveAccessibleDescription("Must have at least 8 characters");
    await expect(page.getByLabel("Password")).toBeFocused();
    await expectAccessible(page);
  });

  await page.getByLabel("Password").fill(PASSWORD);
  await button(page, "Create admin").click();
  await expect(page.getByRole("heading", { name: "No hosts yet" })).toBeVisible();
  await expect(connection(page)).toHaveText("Live");

  const dialog = page.getByRole("dialog");
  const command = await test.step("the command can be copied with no clipboard API, as on plain http", async () => {
    await page.evaluate(() => Object.defineProperty(navigator, "clipboard", { value: undefined }));
    await button(page, "Add host").click();
    await dialog.getByLabel("Labels").fill("rack=b2");
    await button(dialog, "Create the command").click();
    await dialog.getByRole("radio", { name: "Without root" }).click();
    await button(dialog, "Copy").click();
    await expect(button(dialog, "Copied")).toBeVisible();

    const notepad = await context.newPage();
    await notepad.setContent("<textarea></textarea>");
    await notepad.getByRole("textbox").press("ControlOrMeta+V");
    const pasted = await notepad.getByRole("textbox").inputValue();
    await notepad.close();
    return pasted;
  });

  await test.step("the dialog shows the host arriving", async () => {
    await expect(dialog.getByRole("status", { name: "Arrivals" })).toContainText("Waiting");
    const target = targetHost();
    Object.assign(target.env, standIn(machineWith(madeUpGpu(0))).env);
    expect(await target.paste(`${command} --no-autostart --name newcomer`)).toMatchObject({ status: 0 });
    await expect(dialog.getByRole("status", { name: "Arrivals" })).toContainText("newcomer has joined");
    await page.keyboard.press("Escape");
    const row = page.getByRole("article", { name: "newcomer" });
    await expect(row).toContainText("rack=b2");
    await expect(row).toContainText("42 %");

    expect(await target.control("--uninstall")).toMatchObject({ status: 0 });
    await expect(row).toContainText(/offline \d+ s/);
    await expect(page.getByRole("region", { name: "Load" })).not.toContainText("42 %");
  });

  await test.step("the link does not work twice", async () => {
    await context.clearCookies();
    await page.goto(hub.url + setupPath);
    await expect(page.getByRole("heading", { name: "Sign in" })).toBeVisible();
  });
  await hub.running.stop();
});
