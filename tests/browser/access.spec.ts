import { expect } from "@playwright/test";
import { apiAt } from "../support/api";
import { button, connection, PASSWORD, test } from "./fixtures";

test("signing in returns to the page that was asked for, and signing out leaves it", async ({ page, fleet }) => {
  await fleet.hub.api.post("/users", { name: "returning", password: PASSWORD, role: "viewer" });
  const wanted = `${fleet.hub.url}/hosts/${fleet.host.id}?range=5m`;
  await page.goto(wanted, { waitUntil: "networkidle" });
  await expect(page.getByText("warpwatch user reset-password NAME")).toBeVisible();
  await page.getByLabel("Name").fill("returning");
  await page.getByLabel("Password").fill("not the password");
  await page.keyboard.press("Enter");
  await expect(page.getByText("Wrong name or password.")).toBeVisible();
  await page.getByLabel("Password").fill(PASSWORD);
  await page.keyboard.press("Enter");
  await expect(page).toHaveURL(wanted);

  await expect(connection(page)).toHaveText("Live");
  await button(page, "Account: returning").click();
  await page.getByRole("menuitem", { name: "Sign out" }).click();
  await expect(page.getByRole("heading", { name: "Sign in" })).toBeVisible();
  expect((await page.request.get(wanted, { maxRedirects: 0 })).status()).toBe(307);
});

test("deleting a user sends their open page to sign-in", async ({ page, visit, fleet }) => {
  const { id } = await visit("/?state=busy", "viewer");
  await fleet.hub.api.delete(`/users/${id}`);
  await expect(page.getByRole("heading", { name: "Sign in" })).toBeVisible();
  expect(new URL(page.url()).searchParams.get("next")).toBe("/?state=busy");
});

for (const [role, hostActions, sections] of [
  ["viewer", [], ["Account", "API tokens", "Status", "Retention", "Retired hosts"]],
  [
    "operator",
    ["Edit labels", "Retire"],
    ["Account", "API tokens", "Enrolment tokens", "Status", "Retention", "Retired hosts"],
  ],
] as const) {
  test(`the ${role} role is offered only what it may do`, async ({ page, visit, fleet }) => {
    await visit("/", role);
    await expect(page.getByRole("article", { name: "trainer" })).toBeVisible();
    await expect(button(page, "Add host")).toHaveCount(role === "viewer" ? 0 : 1);
    await page.getByRole("link", { name: "trainer", exact: true }).click();
    await expect(page.getByRole("heading", { name: "trainer" })).toBeVisible();
    await expect(page.getByRole("button", { name: /^(Edit labels|Retire|Delete)$/ })).toHaveText([...hostActions]);
    await page.goto(`${fleet.hub.url}/settings/users`);
    await expect(page.getByRole("heading", { name: "This needs the admin role" })).toBeVisible();
    await expect(page.getByRole("navigation", { name: "Settings" }).getByRole("link")).toHaveText([...sections]);
  });
}

test("an API token is shown once, works, and stops when revoked", async ({ page, visit, fleet }) => {
  await visit("/settings/api-tokens", "viewer");
  const dialog = page.getByRole("dialog");
  await button(page, "New token").click();
  await dialog.getByLabel("Name").fill("nightly report");
  await button(dialog, "Create token").click();
  const token = await dialog.locator("code").innerText();
  const ask = async () =>
    (await apiAt(fleet.hub.url, { authorization: `Bearer ${token}` }).send("GET", "/hosts")).status;
  expect(await ask()).toBe(200);

  await button(dialog, "Close").click();
  await expect(page.getByText(token)).toHaveCount(0);
  await button(page.getByRole("row", { name: "nightly report" }), "Revoke").click();
  await button(dialog, "Revoke").click();
  await expect(page.getByText("No tokens yet")).toBeVisible();
  expect(await ask()).toBe(401);
});

test("an admin manages users, tokens and retention, with errors at their fields", async ({ page, visit, fleet }) => {
  const { name } = await visit("/settings/users");
  const dialog = page.getByRole("dialog");
  await button(page, "Add user").click();
  await dialog.getByLabel("Name").fill(name);
  await dialog.getByLabel("Password").fill(PASSWORD);
  await button(dialog, "Add user").click();
  await expect(dialog.getByLabel("Name")).toHaveAttribute("aria-invalid", "true");
  await dialog.getByLabel("Name").fill("night-shift");
  await button(dialog, "Add user").click();
  const row = page.getByRole("row", { name: "night-shift" });
  await button(row, "Edit").click();
  await dialog.getByLabel("Role").selectOption("operator");
  await button(dialog, "Save").click();
  await expect(row).toContainText("operator");

  await page.getByRole("link", { name: "Enrolment tokens" }).click();
  await button(page, "New token").click();
  await dialog.getByLabel("Most hosts").fill("3");
  await button(dialog, "Create token").click();
  await expect(dialog).toContainText("works for 3 hosts");
  await button(dialog, "Close").click();
  await expect(page.getByRole("cell", { name: "0 of 3" })).toBeVisible();

  await page.getByRole("link", { name: "Retention" }).click();
  const seconds = page.getByLabel("Every second");
  await seconds.fill("0");
  await button(page, "Save").click();
  await expect(seconds).toHaveAttribute("aria-invalid", "true");
  await seconds.fill("9");
  await button(page, "Save").click();
  await expect(page.getByText("Saved")).toBeVisible();
  expect((await fleet.hub.api.get("/settings")).retention.secondsDays).toBe(9);

  await page.getByRole("link", { name: "Account" }).click();
  await page.getByLabel("Current password").fill(PASSWORD);
  await page.getByLabel("New password").fill("another password");
  await button(page, "Change password").click();
  await expect(page.getByText("Changed")).toBeVisible();
  expect((await apiAt(fleet.hub.url, {}).post("/session", { name, password: "another password" })).name).toBe(name);
});
