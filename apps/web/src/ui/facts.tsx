import { Fragment, type ReactNode } from "react";
import { Reported } from "./layout";
import styles from "./layout.module.css";
import { Term } from "./term";

/** A null value is "not reported". */
export type Fact = [name: string, value: ReactNode, means?: string];

export function Facts({ facts }: { facts: Fact[] }): ReactNode {
  return (
    <dl className={styles.facts}>
      {facts.map(([name, value, means]) => (
        <Fragment key={name}>
          <dt>{means ? <Term means={means}>{name}</Term> : name}</dt>
          <dd>
            <Reported>{value}</Reported>
          </dd>
        </Fragment>
      ))}
    </dl>
  );
}
