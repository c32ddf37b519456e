import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { READS_AT_ONCE, READS_WAITING, ReadGate } from "./read-gate";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const refusal = { status: 503, extra: { headers: { "retry-after": "5" } } };

function crowd(count: number, milliseconds: number) {
  const gate = new ReadGate();
  const read = vi.fn(() => new Promise((resolve) => setTimeout(resolve, milliseconds, "read")));
  return { gate, read, answers: Promise.all(Array.from({ length: count }, () => gate.pass(read).catch((e) => e))) };
}

test("reads take turns, and one too many in the queue is refused at once", async () => {
  const { gate, read, answers } = crowd(READS_AT_ONCE + READS_WAITING, 10);
  await vi.advanceTimersByTimeAsync(1);
  expect(read).toHaveBeenCalledTimes(READS_AT_ONCE);
  await expect(gate.pass(read)).rejects.toMatchObject(refusal);
  await vi.runAllTimersAsync();
  expect(new Set(await answers)).toEqual(new Set(["read"]));
});

test("a read that has waited too long is refused and never runs, while slow ones finish", async () => {
  const { read, answers } = crowd(READS_AT_ONCE + 1, 60_000);
  await vi.runAllTimersAsync();
  expect(await answers).toMatchObject([...Array(READS_AT_ONCE).fill("read"), refusal]);
  expect(read).toHaveBeenCalledTimes(READS_AT_ONCE);
});

test("a read that fails gives its error and frees its place", async () => {
  const gate = new ReadGate();
  for (let read = 0; read <= READS_AT_ONCE; read++) {
    await expect(gate.pass(() => Promise.reject(new Error("no database")))).rejects.toThrow("no database");
  }
});
