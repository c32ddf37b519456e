import type { ReactNode } from "react";
import { Muted, Reported, Unseen } from "./layout";
import styles from "./layout.module.css";

export interface Column<Item> {
  name: string;
  /** Shown in place of the name. Null shows nothing. */
  heading?: ReactNode;
  /** "end" aligns figures; "wrap" takes the spare width; a "moment" breaks after its date on a phone. */
  fit?: "end" | "wrap" | "moment";
  /** Null is "not reported". */
  cell(item: Item): ReactNode;
}

interface TableProps<Item> {
  label: string;
  columns: Column<Item>[];
  items: readonly Item[];
  keyOf(item: NoInfer<Item>, at: number): string;
  isStale?(item: Item): boolean;
  /** Shown when there are no items. */
  empty?: string;
  /** Gives columns the same width, so that changing figures do not move them. */
  even?: boolean;
}

export function Table<Item>({ label, columns, items, keyOf, isStale, empty, even }: TableProps<Item>): ReactNode {
  if (items.length === 0) return <Muted>{empty}</Muted>;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll the table.
    <section className={styles.scroller} tabIndex={0} aria-label={`${label} table`}>
      <table className={styles.table} data-even={even}>
        <thead>
          <tr>
            {columns.map(({ name, heading = name, fit }) => (
              <th key={name} scope="col" data-fit={fit}>
                {heading ?? <Unseen>{name}</Unseen>}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {items.map((item, at) => (
            <tr key={keyOf(item, at)} data-stale={isStale?.(item)}>
              {columns.map(({ name, fit, cell }) => (
                <td key={name} data-fit={fit}>
                  <Reported>{cell(item)}</Reported>
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}
