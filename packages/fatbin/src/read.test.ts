import { execFileSync } from "node:child_process";
import { closeSync, copyFileSync, openSync, readdirSync, readFileSync, rmSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { inspectedFileSchema, startOf, targetsOf } from "@warpwatch/model";
import fc from "fast-check";
import { afterAll, describe, expect, test } from "vitest";
import { codeIn, fixture, targetsIn, written } from "../../../tests/binaries/files";
import { cases } from "../../../tests/support/fuzz";
import { cleanUp, scratchFolder } from "../../../tests/support/processes";
import { explain, ForeignFile, UnreadableFile } from "./errors";
import { readGpuCode } from "./read";

afterAll(cleanUp);

const folder = scratchFolder();
const at = (name: string) => join(folder, name);
const bytesOf = (name: string) => readFileSync(fixture(name));
const tool = (line: string, input = "") => execFileSync("sh", ["-c", line], { cwd: folder, input });
const section = (name: string, file: string) => `.section ${name},"a"\n.incbin "${fixture(file)}"\n`;

function complaint(path: string) {
  try {
    return `read ${targetsIn(path)}`;
  } catch (error) {
    return explain(error);
  }
}

test.for([
  ["cuda-12.9.o", "sm_80 compute_80"],
  ["cuda-13.o", "sm_80 compute_80"],
  ["relocatable.o", "sm_61 compute_61"],
  ["32-bit.o", "sm_80"],
  ["bsd.a", "sm_80"],
  ["windows.dll", "sm_90"],
  ["windows.obj", "sm_90"],
  ["windows-big.obj", "sm_89"],
  ["windows.lib", "sm_89 sm_90"],
  ["sm_90a.fatbin", "sm_90a"],
  ["compute_100f.fatbin", "compute_100f"],
  ["lto_80.fatbin", "lto_80"],
  ["cuda-12.9-sm_90a.cubin", "sm_90a"],
  ["cuda-12.9-sm_100a.cubin", "sm_100a"],
  ["cuda-13-sm_90a.cubin", "sm_90a"],
  ["kernel.ptx", "compute_90a"],
])("%s holds %s", ([name, targets]) => {
  expect(targetsIn(fixture(name))).toBe(targets);
});

test("takes no cubin before Hopper for an `a` target, though some of cuBLAS's have that flag", () => {
  expect(targetsIn(written(at("pascal"), bytesOf("cuda-12.9-sm_90a.cubin").fill(61, 48, 49)))).toBe("sm_61");
});

test("counts containers that were built alike, across padding", () => {
  const [one, other] = [bytesOf("sm_80.fatbin"), bytesOf("sm_90.fatbin")];
  const code = codeIn(written(at("padded"), one, Buffer.alloc(4099), other, one, Buffer.alloc(3)));
  expect(code.map(({ count, toolkit }) => [count, toolkit])).toEqual([
    [2, 13],
    [1, 13],
  ]);
});

describe("ELF", () => {
  const source = section(".nv_fatbin", "sm_80-compute_80.fatbin") + section("__nv_relfatbin", "sm_89.fatbin");
  tool("cc -shared -nostdlib -x assembler - -o linked.so", source);

  test("ignores the relocatable code left in a linked file", () => {
    expect(targetsIn(at("linked.so"))).toBe("sm_80 compute_80");
  });

  test("finds the code when the section headers are stripped, and is not fooled by the magic number alone", () => {
    // The second container straddles two of the pieces that are searched.
    const decoy = '.section .nv_fatbin,"a"\n.quad 0x00100001ba55ed50, 77\n.balign 65536\n.skip 65532\n';
    tool("cc -shared -nostdlib -x assembler - -o bare.so", decoy + section(".nv_fatbin", "sm_90.fatbin"));
    const bytes = readFileSync(at("bare.so")).fill(0, 40, 48).fill(0, 58, 64);
    expect(targetsIn(written(at("stripped.so"), bytes))).toBe("sm_90");
  });

  test("reads more sections than the header can count", () => {
    const many = Array.from({ length: 65_600 }, (_, number) => `.section .s${number}\n`).join("");
    tool("cc -c -x assembler - -o many.o", many + section(".nv_fatbin", "sm_89.fatbin"));
    expect(readFileSync(at("many.o")).readUInt16LE(60)).toBe(0);
    expect(targetsIn(at("many.o"))).toBe("sm_89");
  });

  test("finds nothing in a plain program, or in debugging symbols", () => {
    tool("objcopy --only-keep-debug linked.so linked.debug");
    expect([codeIn(process.execPath), codeIn(at("linked.debug"))]).toEqual([[], []]);
  });
});

describe("archives", () => {
  copyFileSync(fixture("cuda-13.o"), at("an-object-with-a-long-name.o"));
  copyFileSync(fixture("relocatable.o"), at("b.o"));
  written(at("odd.txt"), "odd");

  test.for(["rcS", "rcST"])("reads what `ar %s` makes, past members that are no binaries", (keys) => {
    tool(`ar ${keys} ${keys}.a odd.txt an-object-with-a-long-name.o b.o`);
    expect(targetsIn(at(`${keys}.a`))).toBe("sm_61 sm_80 compute_61 compute_80");
  });

  test("names a member that is damaged or gone", () => {
    written(at("a-member-that-was-cut.o"), bytesOf("cuda-13.o").subarray(0, 5000));
    tool("ar rcS cut.a a-member-that-was-cut.o; cp b.o gone.o; ar rcST gone.a gone.o");
    rmSync(at("gone.o"));
    expect(complaint(at("cut.a"))).toMatch(/^Member a-member-that-was-cut\.o: It is corrupt: the section table/);
    expect(complaint(at("gone.a"))).toBe("Member gone.o: There is no such file or folder.");
  });

  test("opens no other file unless it is told where", () => {
    tool("ar rcST thin.a b.o");
    const descriptor = openSync(at("thin.a"), "r");
    expect(() => readGpuCode(descriptor)).toThrow(/the archive is a thin one/);
    closeSync(descriptor);
  });
});

describe("bad input", () => {
  test.for([
    ["", /It is empty/],
    ["PK\x03\x04", /zip archive.*Unpack/],
    ["#!/usr/bin/python3\n", /a script/],
    ["MZ is how this note starts", /no PE header/],
    ["// A header\nint main();", /not an ELF or Windows binary/],
  ] as const)("%j is foreign", ([text, message]) => {
    expect(() => codeIn(written(at("foreign"), text))).toThrow(ForeignFile);
    expect(complaint(at("foreign"))).toMatch(message);
  });

  test("a pipe is refused without waiting for a writer", () => {
    tool("mkfifo pipe");
    expect(complaint(at("pipe"))).toMatch(/not a regular file/);
  });

  test.for(["cuda-13.o", "sm_90.fatbin", "cuda-13-sm_90a.cubin", "windows.dll", "windows.obj", "bsd.a"])(
    "%s is called truncated when it is",
    (name) => {
      const bytes = bytesOf(name);
      for (const share of [0.2, 0.5, 0.8]) {
        expect(complaint(written(at("cut"), bytes.subarray(0, bytes.length * share)))).toMatch(/truncated/);
      }
    },
  );

  test("a terabyte of zeros after a container is refused quickly", () => {
    truncateSync(written(at("sparse"), bytesOf("sm_90.fatbin")), 2 ** 40);
    expect(complaint(at("sparse"))).toMatch(/long run of zeros/);
  });

  test("more targets than a report holds are refused", () => {
    const containers = Array.from({ length: 65 }, (_, step) => bytesOf("sm_90.fatbin").fill(100 + step, 0x2c, 0x2d));
    expect(complaint(written(at("targets"), ...containers))).toMatch(/more than 64 cubin targets/);
  });

  test("any damage gives a valid answer or one of our own messages", () => {
    const seeds = readdirSync(fixture("")).map(bytesOf);
    const word = fc.oneof(fc.constantFrom(0, 1, 0xffff, 2 ** 31, 2 ** 32 - 1), fc.nat(300), fc.nat(2 ** 32 - 1));
    // Headers lie near the ends of a file.
    const place = fc.oneof(fc.nat(128), fc.integer({ min: -1200, max: -1 }), fc.nat(12_000));
    const edits = fc.array(fc.tuple(place, word, fc.constantFrom(1, 2, 4)), { minLength: 1, maxLength: 6 });
    const seen = { read: 0, refused: 0 };
    const property = fc.property(
      fc.nat(seeds.length - 1),
      edits,
      fc.option(fc.nat(), { freq: 2 }),
      (seed, list, cut) => {
        const bytes = Buffer.from(seeds[seed]);
        const room = bytes.length - 4;
        for (const [offset, value, width] of list) {
          bytes.writeUIntLE(value % 256 ** width, ((offset % room) + room) % room, width);
        }
        try {
          const code = codeIn(written(at("fuzzed"), bytes.subarray(0, cut === null ? undefined : cut % bytes.length)));
          const starts = [null, "535"].map((driver) => startOf(code, { gpu: "9.0", driver }));
          inspectedFileSchema.parse({ path: "", cubin: targetsOf(code, "cubin"), ptx: targetsOf(code, "ptx"), starts });
          seen.read++;
        } catch (error) {
          if (!(error instanceof UnreadableFile)) throw error;
          seen.refused++;
        }
      },
    );
    fc.assert(property, { numRuns: cases(4000) });
    expect(Math.min(seen.read, seen.refused)).toBeGreaterThan(400);
  });
});
