import { useWindowVirtualizer } from "@tanstack/react-virtual";
import { type ReactNode, useCallback, useLayoutEffect, useMemo, useRef, useState } from "react";
import { counted, formatNumber, formatValue } from "../lib/format";
import { useGradually } from "../lib/use-gradually";
import { Muted } from "../ui/layout";
import type { Group } from "./filter";
import styles from "./fleet.module.css";
import { HeatMap } from "./heat-map";
import { HostRow } from "./host-row";
import { totalsOf } from "./totals";

const ROW_PIXELS = 72;
/** Most of the rows that a quick scroll passes are gone before anyone can read them. */
const ROWS_PER_FRAME = { resting: 3, scrolling: 1 };

interface Item {
  key: string;
  /** Called only while the item is on screen. */
  render(): ReactNode;
}

function GroupHeading({ group }: { group: Group }): ReactNode {
  const { hosts, gpus, byUse, utilizationPercent } = totalsOf(group.hosts);
  const load = `load ${formatValue("percent", utilizationPercent)}`;
  return (
    <div className={styles.group}>
      <h2>{group.name}</h2>
      <Muted>
        {[counted(hosts, "host"), counted(gpus, "GPU"), load, `${formatNumber(byUse.free)} free`].join(" · ")}
      </Muted>
    </div>
  );
}

function itemsOf(groups: Group[], view: "rows" | "heat"): Item[] {
  const gpuCount = groups.flatMap(({ hosts }) => hosts).reduce((sum, { gpus }) => sum + gpus.length, 0);
  return groups.flatMap((group) => {
    const { name, hosts } = group;
    const heading = name === null ? [] : [{ key: `heading ${name}`, render: () => <GroupHeading group={group} /> }];
    const body =
      view === "heat"
        ? [{ key: `heat ${name}`, render: () => <HeatMap hosts={hosts} gpusOnPage={gpuCount} /> }]
        : hosts.map((host) => ({ key: `${host.id} ${name}`, render: () => <HostRow host={host} /> }));
    return [...heading, ...body];
  });
}

export function HostList({ groups, view }: { groups: Group[]; view: "rows" | "heat" }): ReactNode {
  const list = useRef<HTMLElement>(null);
  const [top, setTop] = useState(0);
  // What lies above the list changes height with the data, so this is measured after every render.
  useLayoutEffect(() => setTop(list.current?.offsetTop ?? 0));

  // The list renders at each step of a scroll, and a new function for the keys has every item placed again.
  const items = useMemo(() => itemsOf(groups, view), [groups, view]);
  const getItemKey = useCallback((at: number) => items[at]?.key ?? at, [items]);
  const virtualizer = useWindowVirtualizer({
    count: items.length,
    getItemKey,
    estimateSize: () => ROW_PIXELS,
    scrollMargin: top,
    overscan: 4,
    // Rows are then rendered in one task, and painted in another.
    useFlushSync: false,
  });
  const inView = virtualizer.getVirtualItems();
  const drawn = useGradually(
    inView.map(({ key }) => key),
    virtualizer.isScrolling ? ROWS_PER_FRAME.scrolling : ROWS_PER_FRAME.resting,
  );
  return (
    <section ref={list} className={styles.list} aria-label="Hosts" style={{ height: virtualizer.getTotalSize() }}>
      {inView.map(({ key, index, start, size }) => (
        <div
          key={key}
          ref={virtualizer.measureElement}
          data-index={index}
          className={styles.item}
          style={{ top: start - top, height: drawn.has(key) ? undefined : size }}
        >
          {drawn.has(key) && items[index]?.render()}
        </div>
      ))}
    </section>
  );
}
