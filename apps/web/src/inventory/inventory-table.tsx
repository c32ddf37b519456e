import { useVirtualizer } from "@tanstack/react-virtual";
import { type InventoryColumn, type InventoryRow, inventoryColumns } from "@warpwatch/model";
import { ArrowDown, ArrowUp } from "lucide-react";
import Link from "next/link";
import { type ReactNode, useEffect, useMemo, useRef } from "react";
import { factText } from "../lib/fact-text";
import { NOT_REPORTED } from "../lib/format";
import { gpuPath, hostPath } from "../lib/paths";
import { changeQuery } from "../lib/use-query";
import { Muted, Reported } from "../ui/layout";
import { Status } from "../ui/status";
import styles from "./inventory.module.css";
import { DEFAULT_SORT } from "./query";

const ROW_PIXELS = 32;
const ROWS_AHEAD = 100;
const WIDEST_CHARACTERS = 48;

const ofGpus = new Set(inventoryColumns.filter(({ group }) => group === "GPU" || group === "Capability"));

function Cell({ row: { hostId, gpuId, values }, column }: { row: InventoryRow; column: InventoryColumn }): ReactNode {
  const { key, unit, group } = column;
  // While a new column loads, the rows are still those without it.
  if (!(key in values)) return null;
  const text = factText(values[key], unit);
  if (gpuId === null && ofGpus.has(column)) return key === "gpuName" && <Muted>no GPUs</Muted>;
  if (text === null) return group !== "Labels" && <Reported>{null}</Reported>;
  if (key === "gpuState" && (text === "lost" || text === "hung")) return <Status tone="fault">{text}</Status>;
  const path =
    key === "hostName" ? hostPath(hostId) : gpuId && (key === "gpuName" || key === "gpuId") && gpuPath(gpuId);
  if (!path) return <span title={text}>{text}</span>;
  return (
    <Link href={path} prefetch={false} title={text}>
      {text}
    </Link>
  );
}

function Heading({
  column: { key, label },
  sort,
  width,
}: {
  column: InventoryColumn;
  sort: string;
  width?: string;
}): ReactNode {
  const order = sort === key ? "ascending" : sort === `-${key}` ? "descending" : undefined;
  const next = order === "ascending" ? `-${key}` : key;
  return (
    <th scope="col" aria-sort={order} style={{ width }}>
      <button type="button" onClick={() => changeQuery({ sort: next === DEFAULT_SORT ? null : next })}>
        {label} {order && (order === "ascending" ? <ArrowUp /> : <ArrowDown />)}
      </button>
    </th>
  );
}

/** From every loaded row, so that the columns stand still while rows come and go on screen. */
function widthOf({ key, label, unit }: InventoryColumn, rows: InventoryRow[]): string {
  const longest = rows.reduce(
    (most, { values }) => Math.max(most, (factText(values[key], unit) ?? NOT_REPORTED).length),
    0,
  );
  // A heading has two lines.
  const heading = Math.max(label.length / 2 + 1, ...label.split(" ").map((word) => word.length)) + 1;
  return `calc(${Math.max(heading, Math.min(WIDEST_CHARACTERS, longest)) * 0.92}ch + 26px)`;
}

interface InventoryTableProps {
  rows: InventoryRow[];
  total: number;
  columns: InventoryColumn[];
  sort: string;
  loadMore: (() => unknown) | null;
}

export function InventoryTable({ rows, total, columns, sort, loadMore }: InventoryTableProps): ReactNode {
  const scroller = useRef<HTMLElement>(null);
  const virtualizer = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_PIXELS,
    overscan: 12,
  });
  const shown = virtualizer.getVirtualItems();
  const [first, end] = [shown[0]?.index ?? 0, (shown.at(-1)?.index ?? -1) + 1];
  const nearsEnd = rows.length - end < ROWS_AHEAD;
  useEffect(() => {
    if (nearsEnd) loadMore?.();
  }, [nearsEnd, loadMore]);
  const widths = useMemo(() => columns.map((column) => widthOf(column, rows)), [columns, rows]);
  const spacer = (count: number): ReactNode => count > 0 && <tr aria-hidden style={{ height: count * ROW_PIXELS }} />;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll the table.
    <section ref={scroller} className={styles.scroller} tabIndex={0} aria-label="Inventory table">
      <table className={styles.table} aria-rowcount={total + 1}>
        <thead>
          <tr aria-rowindex={1}>
            {columns.map((column, at) => (
              <Heading key={column.key} column={column} sort={sort} width={widths[at]} />
            ))}
          </tr>
        </thead>
        <tbody>
          {spacer(first)}
          {rows.slice(first, end).map((row, at) => (
            <tr key={`${row.hostId} ${row.gpuId}`} aria-rowindex={first + at + 2} style={{ height: ROW_PIXELS }}>
              {columns.map((column) => (
                <td key={column.key}>
                  <Cell row={row} column={column} />
                </td>
              ))}
            </tr>
          ))}
          {spacer(rows.length - end)}
        </tbody>
      </table>
    </section>
  );
}
