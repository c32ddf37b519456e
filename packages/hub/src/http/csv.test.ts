import fc from "fast-check";
import { expect, test } from "vitest";
import { csvRecord, csvResponse } from "./csv";

const fieldsOf = (record: string) =>
  [...record.matchAll(/(?:"((?:[^"]|"")*)"|([^",\r\n]*))(?:,|\r\n$)/gy)].map(
    ([, quoted, bare]) => quoted?.replaceAll('""', '"') ?? bare,
  );

test("unknown is empty, numbers stay numbers, and formulas become text", () => {
  expect(csvRecord([null, "", 0, -5, false, 'a "b", c', "=1+1", " @x", "a; -b", "gpu-1"])).toBe(
    `,"",0,-5,false,"a ""b"", c",'=1+1,' @x,"a;' -b",gpu-1\r\n`,
  );
});

test("any text reads back, with no cell that a spreadsheet would run", () => {
  const text = fc.string({ unit: fc.constantFrom(...',;"\r\n\t =+-@aé') });
  fc.assert(
    fc.property(fc.array(text, { minLength: 1 }), (fields) => {
      const read = fieldsOf(csvRecord(fields));
      expect(read.map((field) => field.replaceAll("'", ""))).toEqual(fields);
      expect(read.flatMap((field) => field.split(/[;\t\r\n]/)).filter((cell) => /^\s*[=+\-@]/.test(cell))).toEqual([]);
    }),
  );
});

test("rows are written only as they are read", async () => {
  let written = 0;
  const { body } = csvResponse("a.csv", ["n"], Array(10_000).fill(0), () => [++written]);
  const reader = body?.getReader();
  await reader?.read();
  await reader?.read();
  await reader?.cancel();
  expect(written).toSatisfy((count) => count > 0 && count <= 400);
});
