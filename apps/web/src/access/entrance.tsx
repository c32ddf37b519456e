import type { ReactNode } from "react";
import { Logo } from "../shell/logo";
import { type Parent, Title } from "../ui/layout";
import styles from "./entrance.module.css";

/** The frame of the pages that stand outside the dashboard. */
export function Entrance({ title, help, children }: Parent & { title: string; help?: ReactNode }): ReactNode {
  return (
    <main className={styles.page}>
      <Title>{title}</Title>
      <Logo />
      <div className={styles.card}>
        <h1>{title}</h1>
        {children}
      </div>
      {help && <p className={styles.help}>{help}</p>}
    </main>
  );
}
