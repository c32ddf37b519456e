"use client";

import {
  type InventoryPage as Answer,
  type FilterCondition,
  formatFilter,
  type InventoryColumn,
  inventoryColumns,
} from "@warpwatch/model";
import { Columns3, Download, ListFilter, X } from "lucide-react";
import { type ReactNode, useMemo } from "react";
import { AddHostButton } from "../enrol/add-host";
import { counted } from "../lib/format";
import { usePages } from "../lib/use-pages";
import { changeQuery, type QueryChange, useQuery } from "../lib/use-query";
import { PageTabs } from "../shell/page-tabs";
import { FleetChanges } from "../timeline/changes-card";
import { Button, DownloadButton } from "../ui/controls";
import { Fetched } from "../ui/fetched";
import { Empty, Muted, Row, Spread, Title } from "../ui/layout";
import { Dropdown, PickList } from "../ui/picker";
import { AddFilter } from "./add-filter";
import styles from "./inventory.module.css";
import { InventoryTable } from "./inventory-table";
import { apiPath, columnsOf, conditionText, type InventoryQuery, parseInventoryQuery } from "./query";

const PAGE_ROWS = "500";

const keysOf = (columns: InventoryColumn[]): string => [...new Set(columns.map(({ key }) => key))].join();
const clearFilters = <Button onClick={() => changeQuery({ filter: null })}>Clear the filters</Button>;

function ColumnChoices({ offered, shown }: { offered: InventoryColumn[]; shown: InventoryColumn[] }): ReactNode {
  const picks = offered.map((column) => {
    const others = shown.filter(({ key }) => key !== column.key);
    const chosen = others.length < shown.length;
    const run = (): void => changeQuery({ columns: keysOf(chosen ? others : [...shown, column]) });
    return { id: column.key, group: column.group, name: column.label, chosen, run };
  });
  const sets = [
    { id: "the usual", group: "Sets", name: "The usual columns", run: () => changeQuery({ columns: null }) },
    { id: "all of them", group: "Sets", name: "Every column", run: () => changeQuery({ columns: keysOf(offered) }) },
  ];
  return <PickList label="Find a column" picks={[...sets, ...picks]} />;
}

function Toolbar({ query, first }: { query: InventoryQuery; first: Answer | undefined }): ReactNode {
  const { conditions, columns } = query;
  const offered = [...inventoryColumns, ...columnsOf(first?.labelColumns ?? [])];
  function add(condition: FilterCondition): void {
    const isShown = columns.some(({ key }) => key === condition.column);
    // The rows should show the fact that they were chosen by.
    const shown: QueryChange = isShown ? {} : { columns: keysOf([...columns, ...columnsOf([condition.column])]) };
    changeQuery({ filter: formatFilter([...conditions, condition]), ...shown });
  }
  const chips = new Map(conditions.map((condition) => [formatFilter([condition]), conditionText(condition)]));
  const remove = (written: string): void =>
    changeQuery({ filter: formatFilter(conditions.filter((other) => formatFilter([other]) !== written)) });
  return (
    <Spread>
      <Row>
        <Dropdown icon={<ListFilter />} label="Add a filter">
          {(close) => (
            <AddFilter
              columns={offered}
              conditions={conditions}
              onAdd={(condition) => {
                close();
                add(condition);
              }}
            />
          )}
        </Dropdown>
        {[...chips].map(([written, text]) => (
          <Button key={written} aria-label={`Remove the filter ${text}`} onClick={() => remove(written)}>
            <span className={styles.chip}>{text}</span> <X />
          </Button>
        ))}
      </Row>
      <Row>
        <span role="status">
          <Muted>{first && `${counted(first.total, "row")} · ${counted(first.hostCount, "host")}`}</Muted>
        </span>
        <Dropdown icon={<Columns3 />} label="Columns">
          {() => <ColumnChoices offered={offered} shown={columns} />}
        </Dropdown>
        <DownloadButton href={`/api/v1${apiPath(query, { format: "csv" })}`}>
          <Download /> Export CSV
        </DownloadButton>
      </Row>
    </Spread>
  );
}

function Listing({ query }: { query: InventoryQuery }): ReactNode {
  const { conditions, columns, sort } = query;
  const answer = usePages<Answer>(apiPath(query, { limit: PAGE_ROWS }));
  const rows = useMemo(() => answer.data?.flatMap(({ items }) => items) ?? [], [answer.data]);
  const nothing =
    conditions.length > 0 ? (
      <Empty title="Nothing matches">{clearFilters}</Empty>
    ) : (
      <Empty title="No hosts yet">
        <p>Each GPU gets a row here, with its facts and those of its host.</p>
        <AddHostButton kind="primary" />
      </Empty>
    );
  return (
    <>
      <Toolbar query={query} first={answer.data?.[0]} />
      <Fetched answer={answer}>
        {([first]) =>
          first?.total ? (
            <InventoryTable {...{ rows, columns, sort }} total={first.total} loadMore={answer.loadMore} />
          ) : (
            nothing
          )
        }
      </Fetched>
    </>
  );
}

export function InventoryPage(): ReactNode {
  const text = useQuery();
  const query = useMemo(() => parseInventoryQuery(text), [text]);
  const listing = query.problem ? (
    <Empty title="The filter in this address cannot be used">
      <p>{query.problem}</p>
      {clearFilters}
    </Empty>
  ) : (
    <Listing query={query} />
  );
  return (
    <>
      <Title>Inventory</Title>
      <PageTabs
        label="Inventory"
        heading={<h1>Inventory</h1>}
        tabs={[
          { key: "facts", label: "Facts", content: listing },
          { key: "changes", label: "Changes", content: <FleetChanges /> },
        ]}
      />
    </>
  );
}
