import { setImmediate as yieldToEventLoop } from "node:timers/promises";

export type CsvField = string | number | boolean | null;

const ROWS_BETWEEN_YIELDS = 200;
/** Without it, Excel reads UTF-8 as the local code page. */
const BYTE_ORDER_MARK = "\ufeff";
// Spreadsheets in many locales also start a cell after a semicolon.
const FORMULA_START = /(?<=^|[;\t\r\n])(?=[\s"]*[=+\-@＝＋－＠])/g;

function fieldText(field: CsvField): string {
  if (typeof field !== "string") return String(field ?? "");
  const text = field.replace(FORMULA_START, "'");
  return text === "" || /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** An RFC 4180 record. Unknown is an empty field, and text that would run as a formula gets an apostrophe. */
export const csvRecord = (fields: readonly CsvField[]): string => `${fields.map(fieldText).join(",")}\r\n`;

/** A download that is written as the client reads it, a few rows at a time. */
export function csvResponse<Row>(
  fileName: string,
  header: readonly string[],
  rows: readonly Row[],
  fieldsOf: (row: Row) => CsvField[],
): Response {
  let written = 0;
  const body = new ReadableStream<Uint8Array>({
    start: (stream) => stream.enqueue(Buffer.from(BYTE_ORDER_MARK + csvRecord(header))),
    async pull(stream) {
      await yieldToEventLoop();
      if (written >= rows.length) return stream.close();
      const piece = rows.slice(written, written + ROWS_BETWEEN_YIELDS);
      written += piece.length;
      stream.enqueue(Buffer.from(piece.map((row) => csvRecord(fieldsOf(row))).join("")));
    },
  });
  const headers = {
    "content-type": "text/csv; charset=utf-8; header=present",
    "content-disposition": `attachment; filename="${fileName}"`,
  };
  return new Response(body, { headers });
}
