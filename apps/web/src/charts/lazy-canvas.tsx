import dynamic from "next/dynamic";
import type { ComponentType, ReactNode } from "react";
import styles from "./charts.module.css";
import { INSET } from "./scene";

function NotLoaded(): ReactNode {
  return (
    <div className={styles.overlay} style={INSET}>
      The chart did not load. Reload the page.
    </div>
  );
}

/** For whatever imports chart.js, which is large: the rest of a page neither waits for it nor fails with it. */
export function lazyCanvas<Props>(load: () => Promise<ComponentType<Props>>): ComponentType<Props> {
  return dynamic(() => load().catch(() => NotLoaded), { ssr: false });
}
