import type { Delivery } from "@warpwatch/store";
import { expect, test } from "vitest";
import { CommitQueue, QueueFullError } from "./commit-queue";

const deliveryOf = (data: Buffer): Delivery => ({
  hostId: "host",
  blocks: [{ gpuId: null, minute: 0, data }],
  spool: null,
  refusedCount: 0,
});

function countingQueue() {
  const batches: number[] = [];
  const queue = new CommitQueue({
    async ingest(deliveries) {
      batches.push(deliveries.length);
      return deliveries.map(() => ({ overLimit: [] }));
    },
  });
  return { queue, batches };
}

test("deliveries that arrive together share transactions", async () => {
  const { queue, batches } = countingQueue();
  await Promise.all(Array.from({ length: 512 }, () => queue.commit(deliveryOf(Buffer.alloc(400)))));
  expect(batches).toEqual([256, 256]);
});

test("a full queue refuses at once, and takes more when it has drained", async () => {
  const { queue } = countingQueue();
  const large = deliveryOf(Buffer.alloc(2 ** 20));
  const outcomes = await Promise.allSettled(Array.from({ length: 70 }, () => queue.commit(large)));
  expect(outcomes.findIndex(({ status }) => status === "rejected")).toBe(63);
  expect(outcomes.at(-1)).toMatchObject({ reason: expect.any(QueueFullError) });
  expect(await queue.commit(large)).toEqual({ overLimit: [] });
});
