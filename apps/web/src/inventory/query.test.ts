import { defaultInventoryColumns, parseFilter } from "@warpwatch/model";
import { expect, test } from "vitest";
import { apiPath, conditionText, parseInventoryQuery } from "./query";

test("the page asks the API for what its address says", () => {
  const asked = { filter: 'gpuName~"A, B",eccEnabled=?', columns: "gpuName,label.rack", sort: "-cores" };
  const path = apiPath(parseInventoryQuery(`${new URLSearchParams(asked)}`), { format: "csv" });
  expect(Object.fromEntries(new URL(path, "http://hub").searchParams)).toEqual({ ...asked, format: "csv" });
});

test("unknown columns fall back, and a bad filter is reported", () => {
  const { columns, sort, problem } = parseInventoryQuery("columns=nope&sort=-nope&filter=cores>many");
  expect([columns.map(({ key }) => key), sort]).toEqual([defaultInventoryColumns, "hostName"]);
  expect(problem).toContain("cores takes a number");
});

test.each([
  ["memoryTotalBytes>=85899345920", "GPU memory is at least 80 GiB"],
  ["memoryTotalBytes<16GiB", "GPU memory is below 16GiB"],
  ["computeCapability=9.0", "Compute capability is 9.0"],
  ["eccEnabled=false", "ECC is no"],
  ["vbiosVersion=?", "VBIOS is not reported"],
  ["label.rack!=?", "rack is reported"],
])("%s reads %s", (filter, text) => {
  expect(conditionText(parseFilter(filter)[0])).toBe(text);
});
