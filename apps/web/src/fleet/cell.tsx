import { verdictLabels, verdictMeanings } from "@warpwatch/model";
import { OctagonAlert, TriangleAlert } from "lucide-react";
import Link from "next/link";
import { type CSSProperties, memo, type ReactNode } from "react";
import { describeBadge } from "../alerts/badge";
import { formatMemory, formatValue, gpuTitle, NOT_REPORTED, shareOf, shortModel } from "../lib/format";
import { gpuPath } from "../lib/paths";
import { Unseen } from "../ui/layout";
import { formatLoad } from "../verdicts/words";
import styles from "./cell.module.css";
import { type GpuView, gravityOf } from "./model";

const icons = { critical: <OctagonAlert />, warning: <TriangleAlert /> };

function headline(gpu: GpuView): string {
  if (gpu.state !== "ok") return gpu.state;
  if (gpu.use === "free" || gpu.use === "held") return gpu.use;
  if (gpu.utilizationPercent === null && gpu.migEnabled) return "MIG";
  return formatValue("percent", gpu.utilizationPercent);
}

/** All that the fleet page knows about a GPU, a line for each fact. */
export function describeGpu(gpu: GpuView): string[] {
  const verdict = `${verdictLabels[gpu.verdict]}. ${verdictMeanings[gpu.verdict]}`;
  const notes = {
    stale: "Old values: the host does not report",
    held: verdict,
    free: verdict,
    fault: `The GPU is ${gpu.state}`,
    unknown: gpu.migEnabled
      ? "MIG: split into instances, with no load for the whole"
      : gpu.state === "asleep"
        ? "Asleep"
        : verdict,
    busy: verdict,
  };
  return [
    `${gpu.hostName} ${gpuTitle(gpu)} · ${shortModel(gpu.name)}`,
    notes[gpu.use],
    gpu.alerts && describeBadge(gpu.alerts),
    `Utilisation ${formatValue("percent", gpu.utilizationPercent)}`,
    `Load ${formatLoad(gpu.load)}`,
    `Memory ${formatMemory(gpu.memoryUsedBytes, gpu.memoryTotalBytes)}`,
    `Power ${formatValue("watts", gpu.powerWatts)}`,
    `Temperature ${formatValue("celsius", gpu.celsius)}`,
    gpu.users.length > 0 && `Used by ${gpu.users.join(", ")}`,
  ].filter((line) => typeof line === "string");
}

export const Cell = memo(function Cell({ gpu }: { gpu: GpuView }): ReactNode {
  const shares = {
    "--busy": (gpu.utilizationPercent ?? 0) / 100,
    "--memory": shareOf(gpu.memoryUsedBytes, gpu.memoryTotalBytes) ?? 0,
  };
  const gravity = gpu.use === "fault" ? "critical" : gravityOf(gpu.alerts);
  const memory = formatValue("bytes", gpu.use === "free" ? gpu.memoryTotalBytes : gpu.memoryUsedBytes);
  return (
    <Link
      href={gpuPath(gpu.id)}
      prefetch={false}
      className={styles.cell}
      data-use={gpu.use}
      data-gravity={gravity}
      style={shares as CSSProperties}
      title={describeGpu(gpu).join("\n")}
    >
      <Unseen>{gpuTitle(gpu)}</Unseen>
      <span>
        <strong>
          {gravity && icons[gravity]}
          {headline(gpu)}
        </strong>
        <span className={styles.index}>{gpu.index !== null && `#${gpu.index}`}</span>
      </span>
      <span className={styles.verdict}>{gpu.use === "busy" && gpu.verdict}</span>
      <span className={styles.detail}>
        <span className={styles.users}>{gpu.users.join(", ")}</span>
        <span className={styles.memory}>{memory === NOT_REPORTED ? "–" : memory}</span>
      </span>
      {gravity && gpu.alerts && <Unseen>{describeBadge(gpu.alerts)}</Unseen>}
    </Link>
  );
});
