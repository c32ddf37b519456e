import { UserError } from "../errors";
import { limits } from "../limits";
import { printable } from "../text";
import { cellOf, type InventoryColumn, type InventorySubject } from "./column";
import { requireColumn } from "./columns";
import { orderAgainst } from "./versions";

export type FilterOperator = "=" | "!=" | "~" | "!~" | "<" | "<=" | ">" | ">=";

/** Written `driverVersion>=570` or `gpuName~"RTX, Ada"`. A null value is written `?`, and means unknown. */
export interface FilterCondition {
  column: string;
  operator: FilterOperator;
  value: string | null;
}

export const filterOperators: Record<InventoryColumn["kind"], readonly FilterOperator[]> = {
  text: ["=", "!=", "~", "!~"],
  version: ["=", "!=", "<", "<=", ">", ">=", "~", "!~"],
  number: ["=", "!=", "<", "<=", ">", ">="],
  boolean: ["=", "!="],
};

const CONDITION = /^\s*([\w./-]+)\s*(!=|!~|<=|>=|[=~<>])(?:\s*"((?:[^"]|"")*)"\s*|([^,"]*))(?:,|$)/;
const QUANTITY = /^(-?\d+(?:\.\d+)?)\s*(?:([kmgt])(i?)b?)?$/i;

/** `80GiB` and `16k` as well as plain numbers. NaN for anything else. */
function quantityOf(text: string): number {
  const [, digits, prefix, binary] = QUANTITY.exec(text) ?? [];
  return Number(digits) * (binary ? 1024 : 1000) ** (prefix ? "kmgt".indexOf(prefix.toLowerCase()) + 1 : 0);
}

/** What is wrong with a condition on an existing column, or null. */
export function conditionProblem({ column, operator, value }: FilterCondition): string | null {
  const { kind } = requireColumn(column);
  if (!filterOperators[kind].includes(operator)) return `${column} takes ${filterOperators[kind].join(" ")}`;
  if (value === null) return operator === "=" || operator === "!=" ? null : "? (unknown) goes with = or !=";
  if (kind === "number" && Number.isNaN(quantityOf(value))) return `${column} takes a number, such as 300 or 80GiB`;
  if (kind === "boolean" && !/^(true|false)$/i.test(value)) return `${column} takes true or false`;
  if (kind === "version" && !operator.includes("~") && !/[a-z\d]/i.test(value)) return `${column} takes a version`;
  return null;
}

/** Conditions are separated by commas, and all must hold. Throws a UserError that says what is wrong. */
export function parseFilter(text: string): FilterCondition[] {
  if (text.length > limits.filterLength) throw new UserError(`has at most ${limits.filterLength} characters`);
  const conditions: FilterCondition[] = [];
  for (let rest = text.trim(); rest !== ""; ) {
    const [whole, column = "", operator, quoted, bare = ""] = CONDITION.exec(rest) ?? [];
    if (!whole) throw new UserError(`"${printable(rest, 40)}" is not a condition, such as driverVersion>=570`);
    const value = quoted?.replaceAll('""', '"') ?? (bare.trim() === "?" ? null : bare.trim());
    const condition = { column, operator: operator as FilterOperator, value };
    const problem = conditionProblem(condition);
    if (problem) throw new UserError(problem);
    if (conditions.push(condition) > limits.filterConditions) {
      throw new UserError(`has at most ${limits.filterConditions} conditions`);
    }
    rest = rest.slice(whole.length);
  }
  return conditions;
}

export function formatFilter(conditions: readonly FilterCondition[]): string {
  const written = (value: string): string =>
    /^[\s=~]|[,"]|\s$|^\??$/.test(value) ? `"${value.replaceAll('"', '""')}"` : value;
  return conditions
    .map(({ column, operator, value }) => column + operator + (value === null ? "?" : written(value)))
    .join(",");
}

type Item = string | number | boolean;

/** How an item compares with the wanted value. Text and truth are only equal or not. */
function orderOf(kind: InventoryColumn["kind"], wanted: string): (item: Item) => number {
  if (kind === "number") {
    const quantity = quantityOf(wanted);
    return (item) => Number(item) - quantity;
  }
  const order = kind === "version" ? orderAgainst(wanted) : null;
  const folded = wanted.toLowerCase();
  return (item) => order?.(String(item)) ?? Number(String(item).toLowerCase() !== folded);
}

function itemTest(kind: InventoryColumn["kind"], operator: FilterOperator, wanted: string): (item: Item) => boolean {
  const folded = wanted.toLowerCase();
  if (operator.includes("~")) return (item) => String(item).toLowerCase().includes(folded);
  const order = orderOf(kind, wanted);
  const accepted = { [-1]: operator.includes("<"), 0: operator.includes("="), 1: operator.includes(">") };
  return (item) => accepted[Math.sign(order(item)) as keyof typeof accepted];
}

/** An unknown value meets only `=?`. A list meets a condition when any item does, and a negated one when none does. */
export function matcherOf(conditions: readonly FilterCondition[]): (subject: InventorySubject) => boolean {
  const tests = conditions.map(({ column: key, operator, value }) => {
    const column = requireColumn(key);
    const isNegated = operator.startsWith("!");
    const test = value === null ? null : itemTest(column.kind, operator, value);
    return (subject: InventorySubject): boolean => {
      const cell = cellOf(column, subject);
      if (!test) return (cell === null) !== isNegated;
      return cell !== null && (Array.isArray(cell) ? cell.some(test) : test(cell)) !== isNegated;
    };
  });
  return (subject) => tests.every((test) => test(subject));
}
