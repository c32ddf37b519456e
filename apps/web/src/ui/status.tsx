import type { Labels } from "@warpwatch/model";
import { CircleCheck, Info, OctagonAlert, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { labelPairs } from "../lib/labels";
import type { Parent } from "./layout";
import styles from "./status.module.css";

// A tone always comes with its icon, so that colour never stands alone.
const icons = { good: <CircleCheck />, plain: <Info />, warning: <TriangleAlert />, fault: <OctagonAlert /> };
export type Tone = keyof typeof icons;

export function Status({ tone, children }: Parent & { tone: Tone }): ReactNode {
  return (
    <span className={styles.status} data-tone={tone}>
      {icons[tone]}
      {children}
    </span>
  );
}

export function Notice({ tone, children }: Parent & { tone: Tone }): ReactNode {
  return (
    <div className={styles.notice} data-tone={tone} role={tone === "fault" ? "alert" : undefined}>
      {icons[tone]}
      <p>{children}</p>
    </div>
  );
}

export const Tag = ({ children }: Parent): ReactNode => <span className={styles.tag}>{children}</span>;

export function LabelTags({ labels }: { labels: Labels }): ReactNode {
  return labelPairs(labels).map((pair) => <Tag key={pair}>{pair}</Tag>);
}

export const SimulatedTag = (): ReactNode => (
  <span className={styles.simulated} title="This host and its values are made up.">
    simulated
  </span>
);

/** A bar beside a figure. An unknown share draws nothing, since an empty bar would read as zero. */
export function Meter({ share }: { share: number | null }): ReactNode {
  return (
    <span className={styles.meter} style={share === null ? { visibility: "hidden" } : undefined}>
      <span style={{ width: `${(share ?? 0) * 100}%` }} />
    </span>
  );
}
