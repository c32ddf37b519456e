import {
  conditionProblem,
  type FilterCondition,
  type FilterOperator,
  filterOperators,
  formatFilter,
  type InventoryColumn,
  type InventoryCount,
  type Page,
} from "@warpwatch/model";
import { type ReactNode, useState } from "react";
import useSWR from "swr";
import { type ApiError, get } from "../lib/api";
import { factText } from "../lib/fact-text";
import { formatNumber } from "../lib/format";
import { Button, Input, Select } from "../ui/controls";
import { Fetched } from "../ui/fetched";
import { Muted, Reported } from "../ui/layout";
import { PickList } from "../ui/picker";
import { Notice } from "../ui/status";
import styles from "./inventory.module.css";
import { operatorWords } from "./query";

const MOST_VALUES = 200;
/** The table says yes and no, where a filter says true and false. */
const TRUTHS = new Map([
  ["yes", "true"],
  ["no", "false"],
]);

interface AddFilterProps {
  /** Those in force, which narrow the values on offer. */
  conditions: FilterCondition[];
  onAdd(condition: FilterCondition): void;
}

function ConditionForm({ column, conditions, onAdd }: AddFilterProps & { column: InventoryColumn }): ReactNode {
  const [operator, setOperator] = useState<FilterOperator>("=");
  const [typed, setTyped] = useState("");
  const [problem, setProblem] = useState<string | null>(null);
  const query = new URLSearchParams({ column: column.key, filter: formatFilter(conditions), limit: `${MOST_VALUES}` });
  const answer = useSWR<Page<InventoryCount>, ApiError>(`/inventory/values?${query}`, get);

  function add(value: string | null): void {
    const condition = { column: column.key, operator, value };
    const found = conditionProblem(condition);
    if (found) setProblem(found);
    else onAdd(condition);
  }
  const matches = ({ value }: InventoryCount): boolean =>
    `${value} ${factText(value, column.unit)}`.toLowerCase().includes(typed.trim().toLowerCase());
  return (
    <form
      className={styles.condition}
      onSubmit={(event) => {
        event.preventDefault();
        add((column.kind === "boolean" && TRUTHS.get(typed.trim().toLowerCase())) || typed.trim());
      }}
    >
      <h2>{column.label}</h2>
      <div className={styles.fields}>
        <Select
          aria-label="Test"
          value={operator}
          choices={filterOperators[column.kind].map((each) => [each, operatorWords[each]])}
          onChange={(event) => setOperator(event.target.value as FilterOperator)}
        />
        <Input
          autoFocus
          required
          aria-label="Value"
          placeholder={column.unit === "bytes" ? "80GiB" : (column.unit ?? "Value")}
          value={typed}
          onChange={(event) => setTyped(event.target.value)}
        />
        <Button type="submit" kind="primary">
          Filter
        </Button>
      </div>
      {problem && <Notice tone="fault">{problem}</Notice>}
      <Fetched answer={answer}>
        {({ items, next }) => (
          <ul className={styles.values} aria-label="Values in the fleet">
            {items.filter(matches).map(({ value, count }) => (
              <li key={JSON.stringify(value)}>
                <button
                  type="button"
                  className={styles.value}
                  onClick={() => add(value === null ? null : String(value))}
                >
                  <span>
                    <Reported>{factText(value, column.unit)}</Reported>
                  </span>{" "}
                  <Muted>{formatNumber(count)}</Muted>
                </button>
              </li>
            ))}
            {next && (
              <li>
                <Muted>There are more than these {MOST_VALUES}. Type the one that you want.</Muted>
              </li>
            )}
          </ul>
        )}
      </Fetched>
    </form>
  );
}

/** First a fact, then a value. */
export function AddFilter({ columns, ...props }: AddFilterProps & { columns: InventoryColumn[] }): ReactNode {
  const [column, setColumn] = useState<InventoryColumn | null>(null);
  if (column) return <ConditionForm column={column} {...props} />;
  const picks = columns.map((each) => ({
    id: each.key,
    group: each.group,
    name: each.label,
    run: () => setColumn(each),
  }));
  return <PickList label="Find a fact" picks={picks} />;
}
