import { type RunResult, worstShortfall } from "@warpwatch/model";
import { formatNumber, formatValue, gpuLabel } from "../lib/format";

const significant = new Intl.NumberFormat("en", { maximumSignificantDigits: 4 });
const signed = new Intl.NumberFormat("en", {
  minimumFractionDigits: 1,
  maximumFractionDigits: 1,
  signDisplay: "exceptZero",
});

export const formatFigure = (value: number): string =>
  Math.abs(value) < 1000 ? significant.format(value) : formatNumber(value);

export const formatMeasured = (value: number, unit: string): string =>
  unit === "bytes" ? formatValue(unit, value) : `${formatFigure(value)} ${unit}`.trim();

/** The measurement that makes a result slow, or else its main one. */
export function headlineOf({ measurements, assessment }: Pick<RunResult, "measurements" | "assessment">): string {
  const slowest = worstShortfall(assessment?.measurements ?? [])?.name;
  const shown = measurements.find(({ name, better }) => (slowest ? name === slowest : better)) ?? measurements[0];
  return shown ? `${shown.name} ${formatMeasured(shown.value, shown.unit)}` : "";
}

export const formatChange = (percent: number): string => `${signed.format(percent).replace("-", "−")} %`;

export const formatShare = (percent: number | null | undefined): string =>
  typeof percent === "number" ? formatValue("percent", percent) : "";

export function deviceLabel({ gpuId, gpuIndex }: Pick<RunResult, "gpuId" | "gpuIndex">): string {
  return gpuId === null ? "CPU" : `GPU ${gpuIndex ?? gpuLabel({ id: gpuId, index: null })}`;
}

export type Health = "failed" | "slow" | "skipped" | "passed";

export const healthOf = ({ state, assessment }: RunResult): Health => (assessment?.slow ? "slow" : state);

export const byGravity: Health[] = ["failed", "slow", "skipped", "passed"];
