import { type ComponentProps, type ReactNode, useState } from "react";
import { formatNumber } from "../lib/format";
import { Button } from "./controls";
import { Muted, Row } from "./layout";
import { Table } from "./table";

const ROWS = 100;

/** A table of items that are all at hand, but may be too many to draw. */
export function LongTable<Item>({ items, ...table }: ComponentProps<typeof Table<Item>>): ReactNode {
  const [shown, setShown] = useState(ROWS);
  return (
    <>
      <Table {...table} items={items.slice(0, shown)} />
      {items.length > shown && (
        <Row>
          <Button onClick={() => setShown(shown + ROWS)}>Show more</Button>
          <Muted>{`${formatNumber(shown)} of ${formatNumber(items.length)}`}</Muted>
        </Row>
      )}
    </>
  );
}
