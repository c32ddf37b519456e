import { afterAll, expect, test, vi } from "vitest";
import { nowSecond, startTestHub } from "../../../../tests/support/hub";
import { cleanUp } from "../../../../tests/support/processes";
import { migratedDataFolder } from "../../../../tests/support/stores";
import { until } from "../../../../tests/support/wait";
import { HistoryService } from "../history";

afterAll(cleanUp);

test("after a restart, a host that has not come back is offline with its last values and its open minute", async () => {
  const dataFolder = await migratedDataFolder();
  const before = await startTestHub({}, { dataFolder });
  const agent = await before.agent();
  const second = nowSecond();
  await agent.describe(["GPU-kept"]);
  await agent.frame(second, [64]);
  await before.stop();

  const after = await startTestHub({}, { dataFolder });
  try {
    expect(await after.api.get("/gpus/GPU-kept")).toMatchObject({
      hostState: "offline",
      sampledAt: new Date(second * 1000).toISOString(),
      metrics: { utilizationPercent: 64, powerWatts: null },
    });
    expect(await after.utilisations("GPU-kept")).toEqual([[second, 64]]);
  } finally {
    await after.stop();
  }
});

test("a host whose release overtook its return is owned again", async ({ onTestFinished }) => {
  const hub = await startTestHub({}, { dataFolder: await migratedDataFolder() });
  onTestFinished(() => hub.stop());
  const { host } = hub.store.prisma;
  const owner = async (id: string) => (await host.findUniqueOrThrow({ where: { id } })).ownerHubId;
  const agent = await hub.agent();
  await agent.leave();
  await until("the release", async () => (await owner(agent.hostId)) === null);
  // Admission asks for the spool's position after it has written the owner.
  const admitting = vi.spyOn(HistoryService.prototype, "storedThrough").mockImplementationOnce(async (id) => {
    await host.update({ where: { id }, data: { ownerHubId: null } });
    return null;
  });
  onTestFinished(() => admitting.mockRestore());
  await hub.agent(agent.hello);
  expect(admitting).toHaveBeenCalledOnce();
  expect(await until("an owner", () => owner(agent.hostId))).toBe("embedded");
});
