// The resident agent has no schemas. These check as much of a hub's messages as it relies on.
import type { Ledger, Refusal, RunsAnswer, UploadAnswer, Welcome } from "@warpwatch/model";

const LATEST_MILLISECONDS = Date.UTC(2200, 0);

const isText = (value: unknown): value is string => typeof value === "string";
const isListOf = <Item>(list: Item[], isSound: (item: Item | undefined) => boolean): boolean =>
  Array.isArray(list) && list.every(isSound);

const areValues = (values: object | undefined): boolean =>
  values instanceof Object && Object.values(values).every((value) => typeof value !== "object");

const isLedger = ({ values, gpus }: Ledger): boolean =>
  areValues(values) && isListOf(gpus, (gpu) => isText(gpu?.id) && isText(gpu.name) && areValues(gpu.values));

export const isRefusal = (data: unknown): data is Refusal => isText((data as Refusal | undefined)?.message);

export function isWelcome(message: unknown): message is Welcome {
  const {
    hostId,
    capabilities = [],
    storedThrough,
    ledger,
    uploadAfterSeconds = 0,
  } = (message ?? {}) as Partial<Welcome>;
  const areNumbers = Number.isSafeInteger(storedThrough ?? 0) && Number.isFinite(uploadAfterSeconds);
  return isText(hostId) && Array.isArray(capabilities) && areNumbers && (!ledger || isLedger(ledger));
}

export const isClock = (milliseconds: number): boolean =>
  typeof milliseconds === "number" && milliseconds >= 0 && milliseconds < LATEST_MILLISECONDS;

export function isUploadAnswer(answer: UploadAnswer): boolean {
  if (answer.ok) return isListOf(answer.refused, (item) => isText(item?.reason));
  return typeof answer.retry === "boolean" && isText(answer.error);
}

export function isRunsAnswer(answer: RunsAnswer): boolean {
  if (answer.ok) return isListOf(answer.orders, (order) => isText(order?.taskId) && isText(order.runId));
  return isText(answer.error);
}
