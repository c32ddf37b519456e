import Link from "next/link";
import type { ReactNode } from "react";
import type { Parent } from "../ui/layout";
import styles from "./shell.module.css";

export function Tabs({ label, children }: Parent & { label: string }): ReactNode {
  return (
    <nav className={styles.tabs} aria-label={label}>
      {children}
    </nav>
  );
}

export function Tab({ href, current, children }: Parent & { href: string; current: boolean }): ReactNode {
  return (
    <Link href={href} prefetch={false} className={styles.tab} aria-current={current ? "page" : undefined}>
      {children}
    </Link>
  );
}
