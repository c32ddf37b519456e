import { randomUUID } from "node:crypto";
import { expect, onTestFinished, test, vi } from "vitest";
import { startTestHub } from "../../../../tests/support/hub";
import { cleanUp } from "../../../../tests/support/processes";
import { HistoryService } from "../history";

test("a host that returns with a crowd keeps its backlog for a while, and rollups wait as long", async () => {
  const hub = await startTestHub();
  const putOff = vi.spyOn(HistoryService.prototype, "putOffRollups");
  onTestFinished(() => {
    putOff.mockRestore();
    return hub.stop().finally(cleanUp);
  });
  const agents = await Promise.all(Array.from({ length: 101 }, () => hub.agent()));
  await Promise.all(agents.map((agent) => agent.leave()));
  expect(putOff).not.toHaveBeenCalled();

  const { heard } = await hub.agent({ ...agents[0].hello, instanceId: randomUUID() });
  const { uploadAfterSeconds } = heard.welcome[0];
  expect(uploadAfterSeconds).toBeGreaterThanOrEqual(10);
  expect(putOff.mock.calls).toEqual([[uploadAfterSeconds]]);
});
