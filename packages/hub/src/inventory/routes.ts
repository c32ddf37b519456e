import {
  cellOf,
  defaultInventoryColumns,
  gpuModelSchema,
  type InventoryColumn,
  type InventoryPage,
  inventoryColumns,
  inventoryCountSchema,
  inventoryPageSchema,
  LABEL_COLUMN_PREFIX,
  type Labels,
  limits,
  listText,
  parseFilter,
  requireColumn,
  UserError,
} from "@warpwatch/model";
import { z } from "zod";
import type { Fleet } from "../fleet/fleet";
import { type CsvField, csvResponse } from "../http/csv";
import {
  naturalOrder,
  type PageQuery,
  pageOf,
  pageQuerySchema,
  pageSchema,
  readCursor,
  writeCursor,
} from "../http/paging";
import { HttpProblem } from "../http/problem";
import type { Services } from "../services";
import { placeOrder, placeSchema, type Row, rowsOf, type Sort, sortRows } from "./rows";
import { countValues, gpuModelsOf } from "./tallies";

const filterParameter = z
  .string()
  .default("")
  .describe("Conditions that must all hold, such as `driverVersion<570,gpuName~H100,eccEnabled=?`. `?` is unknown.");

const inventoryQuerySchema = pageQuerySchema.extend({
  filter: filterParameter,
  columns: z
    .string()
    .default(defaultInventoryColumns.join())
    .describe(`\`*\` for all, or some of label.KEY, ${inventoryColumns.map(({ key }) => key).join(", ")}.`),
  sort: z.string().default("hostName").describe("A column, after `-` for descending order."),
  format: z.enum(["json", "csv"]).default("json").describe("CSV has every row, whatever `limit` and `cursor` say."),
});

const valuesQuerySchema = pageQuerySchema.extend({ column: z.string(), filter: filterParameter });

/** Names the parameter whose text `read` refuses. */
function atField<Query, Field extends keyof Query & string, Value>(
  query: Query,
  field: Field,
  read: (given: Query[Field]) => Value,
): Value {
  try {
    return read(query[field]);
  } catch (error) {
    throw error instanceof UserError ? HttpProblem.atField(400, field, error.message) : error;
  }
}

function labelColumnsOf(fleet: Fleet): string[] {
  const keys = new Set(fleet.hostsInService().flatMap(({ row }) => Object.keys(row.labels as Labels)));
  return [...keys].sort(naturalOrder).map((key) => LABEL_COLUMN_PREFIX + key);
}

function parseColumns(text: string, fleet: Fleet): InventoryColumn[] {
  const given = text.split(",").map((key) => key.trim());
  const keys = new Set(text === "*" ? [...inventoryColumns.map(({ key }) => key), ...labelColumnsOf(fleet)] : given);
  if (keys.size > limits.inventoryColumns) throw new UserError(`name at most ${limits.inventoryColumns} columns`);
  return [...keys].map(requireColumn);
}

const parseSort = (text: string): Sort => ({
  column: requireColumn(text.replace(/^-/, "")),
  descending: text.startsWith("-"),
});

function csvOf(rows: Row[], columns: InventoryColumn[], sort: Sort): Response {
  const header = columns.map(({ key }) => key);
  return csvResponse("inventory.csv", header, sortRows(rows, sort), ({ row }) =>
    columns.map((column): CsvField => {
      const cell = cellOf(column, row);
      return Array.isArray(cell) ? listText(cell) : cell;
    }),
  );
}

function pageOfRows(
  rows: Row[],
  columns: InventoryColumn[],
  sort: Sort,
  { limit, cursor }: PageQuery,
): Omit<InventoryPage, "labelColumns"> {
  const after = cursor ? readCursor(cursor, placeSchema) : null;
  const order = placeOrder(sort);
  const rest = sortRows(rows, sort).filter(({ place }) => after === null || order(place, after) > 0);
  return {
    items: rest.slice(0, limit).map(({ row }) => ({
      hostId: row.hostId,
      gpuId: row.gpu?.id ?? null,
      values: Object.fromEntries(columns.map((column) => [column.key, cellOf(column, row)])),
    })),
    next: rest.length > limit ? writeCursor(rest[limit - 1]?.place) : null,
    total: rows.length,
    hostCount: new Set(rows.map(({ hostId }) => hostId)).size,
  };
}

export function addInventoryRoutes({ api, fleet }: Services): void {
  api.route(
    "GET /inventory",
    {
      summary: "The facts of each GPU in service, and of each host that has none",
      needs: "viewer",
      query: inventoryQuerySchema,
      answer: inventoryPageSchema,
      offersCsv: true,
    },
    ({ query }) => {
      const columns = atField(query, "columns", (text) => parseColumns(text, fleet));
      const sort = atField(query, "sort", parseSort);
      const rows = rowsOf(fleet, atField(query, "filter", parseFilter));
      if (query.format === "csv") return csvOf(rows, columns, sort);
      return { ...pageOfRows(rows, columns, sort, query), labelColumns: labelColumnsOf(fleet) };
    },
  );

  api.route(
    "GET /inventory/values",
    {
      summary: "A column's distinct values, each with its number of rows",
      needs: "viewer",
      query: valuesQuerySchema,
      answer: pageSchema(inventoryCountSchema),
    },
    ({ query }) => {
      const column = atField(query, "column", requireColumn);
      const counts = countValues(rowsOf(fleet, atField(query, "filter", parseFilter)), column);
      return pageOf(
        counts,
        query,
        ({ value }) => [String(value === null), String(value)],
        (count) => count,
      );
    },
  );

  api.route(
    "GET /gpu-models",
    {
      summary: "The kinds of GPU in service, by model and driver",
      needs: "viewer",
      query: pageQuerySchema,
      answer: pageSchema(gpuModelSchema),
    },
    ({ query }) =>
      pageOf(
        gpuModelsOf(rowsOf(fleet)),
        query,
        ({ name, vendor, computeCapability, driverVersion }) => [
          name,
          vendor,
          `${computeCapability}`,
          `${driverVersion}`,
        ],
        (model) => model,
      ),
  );
}
