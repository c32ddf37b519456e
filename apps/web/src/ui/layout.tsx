import type { ReactNode } from "react";
import { NOT_REPORTED } from "../lib/format";
import styles from "./layout.module.css";

export interface Parent {
  children: ReactNode;
}

export const Stack = ({ children }: Parent): ReactNode => <div className={styles.stack}>{children}</div>;
export const Row = ({ tight, children }: Parent & { tight?: boolean }): ReactNode => (
  <div className={styles.row} data-tight={tight}>
    {children}
  </div>
);
export const Spread = ({ children }: Parent): ReactNode => <div className={styles.spread}>{children}</div>;
export const Columns = ({ children }: Parent): ReactNode => <div className={styles.columns}>{children}</div>;
export const Muted = ({ children }: Parent): ReactNode => <span className={styles.muted}>{children}</span>;

/** Text for screen readers only. */
export const Unseen = ({ children }: Parent): ReactNode => <span className={styles.unseen}>{children}</span>;

export const Title = ({ children }: { children: string }): ReactNode => <title>{`${children} · Warpwatch`}</title>;

export const Loading = (): ReactNode => (
  <p role="status" className={styles.muted}>
    Loading…
  </p>
);

export function Reported({ children }: Parent): ReactNode {
  return children === null || children === NOT_REPORTED ? <Muted>{NOT_REPORTED}</Muted> : children;
}

interface CardProps extends Parent {
  title: string;
  about?: ReactNode;
  action?: ReactNode;
}

export function Card({ title, about, action, children }: CardProps): ReactNode {
  return (
    <section className={styles.card} aria-label={title}>
      <Spread>
        <div>
          <h2>{title}</h2>
          {about && <p className={styles.muted}>{about}</p>}
        </div>
        {action}
      </Spread>
      {children}
    </section>
  );
}

/** At most two lines of a text that can be very long. */
export function Clamped({ text }: { text: string }): ReactNode {
  return (
    <code className={styles.clamped} title={text}>
      {text}
    </code>
  );
}

export function Empty({ title, children }: Parent & { title: string }): ReactNode {
  return (
    <div className={styles.empty}>
      <h2>{title}</h2>
      {children}
    </div>
  );
}
