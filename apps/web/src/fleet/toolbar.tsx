import { X } from "lucide-react";
import type { ReactNode } from "react";
import { labelPairs } from "../lib/labels";
import { naturalOrder } from "../lib/order";
import { changeQuery, type QueryChange } from "../lib/use-query";
import { Button, type Choice, Segments, Select } from "../ui/controls";
import { Row } from "../ui/layout";
import { type FleetQuery, sorts, states } from "./filter";
import styles from "./fleet.module.css";
import type { HostView } from "./model";
import { SearchBox } from "./search-box";

export const NO_FILTERS: QueryChange = { q: null, label: null, state: null, user: null, model: null };

const views = [
  ["rows", "Rows"],
  ["heat", "Heat map"],
] as const;

function QuerySelect(props: { label: string; name: string; value: string; choices: Choice[] }): ReactNode {
  const { label, name, ...select } = props;
  return <Select aria-label={label} {...select} onChange={(event) => changeQuery({ [name]: event.target.value })} />;
}

function ActiveFilters({ query: { labels, user, model } }: { query: FleetQuery }): ReactNode {
  const filters: [text: string, removal: QueryChange][] = labels.map((pair) => [
    pair,
    { label: labels.filter((other) => other !== pair) },
  ]);
  if (user) filters.push([`User ${user}`, { user: null }]);
  if (model) filters.push([model, { model: null }]);
  if (filters.length === 0) return null;
  return (
    <Row>
      {filters.map(([text, removal]) => (
        <Button key={text} aria-label={`Remove the filter ${text}`} onClick={() => changeQuery(removal)}>
          {text} <X />
        </Button>
      ))}
    </Row>
  );
}

const distinct = (texts: string[]): string[] => [...new Set(texts)].sort(naturalOrder);

interface ToolbarProps {
  hosts: readonly HostView[];
  query: FleetQuery;
  view: "rows" | "heat";
}

export function Toolbar({ hosts, query, view }: ToolbarProps): ReactNode {
  const pairs = distinct(hosts.flatMap(({ labels }) => labelPairs(labels)));
  const keys = distinct(hosts.flatMap(({ labels }) => Object.keys(labels)));
  return (
    <>
      <search className={styles.toolbar}>
        <SearchBox search={query.search} />
        <QuerySelect
          label="State"
          name="state"
          value={query.state}
          choices={[["", "Any state"], ...Object.entries(states).map(([key, { label }]): Choice => [key, label])]}
        />
        <Select
          aria-label="Filter by label"
          value=""
          disabled={pairs.length === 0}
          choices={[
            ["", pairs.length > 0 ? "Filter by label" : "No labels"],
            ...pairs.map((pair): Choice => [pair, pair]),
          ]}
          onChange={(event) => changeQuery({ label: distinct([...query.labels, event.target.value]) })}
        />
        <QuerySelect
          label="Group"
          name="group"
          value={query.group}
          choices={[
            ["", "No grouping"],
            ["model", "Group by model"],
            ["state", "Group by health"],
            ...keys.map((key): Choice => [`label:${key}`, `Group by ${key}`]),
          ]}
        />
        <QuerySelect
          label="Sort"
          name="sort"
          value={query.sort}
          choices={Object.entries(sorts).map(([key, { label }]) => [key, `Sort by ${label}`])}
        />
        <Segments label="View" choices={views} value={view} onChange={(chosen) => changeQuery({ view: chosen })} />
      </search>
      <ActiveFilters query={query} />
    </>
  );
}
