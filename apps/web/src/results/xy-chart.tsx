import type { ReactNode } from "react";
import { lazyCanvas } from "../charts/lazy-canvas";
import styles from "./results.module.css";
import type { XyScene } from "./xy-scene";

const XyCanvas = lazyCanvas(async () => (await import("./xy-canvas")).XyCanvas);

/** A few lines over sizes, threads or time. */
export function XyChart({ label, scene }: { label: string; scene: XyScene }): ReactNode {
  return (
    <div className={styles.plot} role="img" aria-label={label}>
      <XyCanvas scene={scene} />
    </div>
  );
}
