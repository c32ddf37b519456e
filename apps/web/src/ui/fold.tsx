import { ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";
import styles from "./fold.module.css";
import type { Parent } from "./layout";

interface FoldProps extends Parent {
  /** No links or buttons: the whole line is one. */
  summary: ReactNode;
  aside?: ReactNode;
  startsOpen?: boolean;
}

export const Folds = ({ children }: Parent): ReactNode => <div>{children}</div>;

/** A line that opens. Its content is rendered only while it is open. */
export function Fold({ summary, aside, startsOpen = false, children }: FoldProps): ReactNode {
  const [open, setOpen] = useState(startsOpen);
  return (
    <details className={styles.fold} open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <ChevronRight />
        <span className={styles.line}>
          <span className={styles.part}>{summary}</span>
          <span className={styles.part}>{aside}</span>
        </span>
      </summary>
      {open && <div className={styles.body}>{children}</div>}
    </details>
  );
}
