import { type MetricName, metricByName } from "@warpwatch/model";
import { Tooltip } from "radix-ui";
import { type ReactNode, useState } from "react";
import type { Parent } from "./layout";
import styles from "./overlay.module.css";

/** Words that explain themselves on hover, focus or touch. */
export function Term({ means, children }: Parent & { means: string }): ReactNode {
  const [open, setOpen] = useState(false);
  return (
    <Tooltip.Root open={open} onOpenChange={setOpen}>
      <Tooltip.Trigger
        className={styles.term}
        onClick={(event) => {
          // Radix closes a tooltip on a click, which is all that a finger can do.
          event.preventDefault();
          setOpen(true);
        }}
      >
        {children}
      </Tooltip.Trigger>
      <Tooltip.Portal>
        <Tooltip.Content className={styles.tooltip} sideOffset={6} collisionPadding={8}>
          {means}
        </Tooltip.Content>
      </Tooltip.Portal>
    </Tooltip.Root>
  );
}

export function MetricTerm({ name }: { name: MetricName }): ReactNode {
  const { label, explanation } = metricByName[name];
  return <Term means={explanation}>{label}</Term>;
}
