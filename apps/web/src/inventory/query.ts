import {
  defaultInventoryColumns,
  type FilterCondition,
  type FilterOperator,
  formatFilter,
  type InventoryColumn,
  inventoryColumn,
  messageOf,
  parseFilter,
} from "@warpwatch/model";
import { factText } from "../lib/fact-text";
import { NOT_REPORTED } from "../lib/format";

export const DEFAULT_SORT = "hostName";

export interface InventoryQuery {
  conditions: FilterCondition[];
  /** Why the URL's filter cannot be used. */
  problem: string | null;
  columns: InventoryColumn[];
  /** A column's key, after `-` for descending order. */
  sort: string;
}

export const columnsOf = (keys: readonly string[]): InventoryColumn[] =>
  [...new Set(keys)].flatMap((key) => inventoryColumn(key) ?? []);

/** The page's parameters are the API's. An unknown column is dropped, but a bad filter is never ignored. */
export function parseInventoryQuery(text: string): InventoryQuery {
  const query = new URLSearchParams(text);
  const chosen = columnsOf(query.get("columns")?.split(",") ?? []);
  const sort = query.get("sort") ?? "";
  const view = {
    columns: chosen.length > 0 ? chosen : columnsOf(defaultInventoryColumns),
    sort: inventoryColumn(sort.replace(/^-/, "")) ? sort : DEFAULT_SORT,
  };
  try {
    return { ...view, conditions: parseFilter(query.get("filter") ?? ""), problem: null };
  } catch (error) {
    return { ...view, conditions: [], problem: messageOf(error) };
  }
}

export function apiPath({ conditions, columns, sort }: InventoryQuery, more: Record<string, string>): string {
  const query = { filter: formatFilter(conditions), columns: columns.map(({ key }) => key).join(), sort, ...more };
  return `/inventory?${new URLSearchParams(query)}`;
}

export const operatorWords: Record<FilterOperator, string> = {
  "=": "is",
  "!=": "is not",
  "~": "contains",
  "!~": "does not contain",
  "<": "is below",
  "<=": "is at most",
  ">": "is above",
  ">=": "is at least",
};

/** "GPU memory is at least 80 GiB" */
export function conditionText({ column: key, operator, value }: FilterCondition): string {
  const { label = key, kind, unit } = inventoryColumn(key) ?? {};
  if (value === null) return `${label} is ${operator === "=" ? NOT_REPORTED : "reported"}`;
  const isFigure = kind === "number" && !Number.isNaN(Number(value));
  const typed = kind === "boolean" ? value.toLowerCase() === "true" : isFigure ? Number(value) : value;
  return `${label} ${operatorWords[operator]} ${factText(typed, unit) || '""'}`;
}
