import { readFileSync } from "node:fs";
import { fromRow, gpuMetrics, hostMetrics, UserError } from "@warpwatch/model";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { diagnose, limitedGpu, smiXml, verdicts } from "../../../../tests/doctor/smi";
import { cases } from "../../../../tests/support/fuzz";
import { gpuId, healthyHost } from "../../../../tests/support/hosts";
import { snapshotOf } from "../observe";
import { describeDiagnosis } from "./text";

const h200 = readFileSync("tests/doctor/captures/h200.xml", "utf8");
const xml = smiXml(limitedGpu);
const snapshot = snapshotOf({
  ...healthyHost({ gpus: [{ facts: { powerLimitWatts: 250 } }] }),
  sample: { host: fromRow(hostMetrics, []), gpus: [fromRow(gpuMetrics, [])] },
});
const json = `${JSON.stringify(snapshot, null, 2)}\n`;

const utf16 = (text: string) => Buffer.from(text, "utf16le");
const ways: Record<string, (text: string) => string | Buffer> = {
  "as it is": (text) => text,
  "with a mark": (text) => `\ufeff${text}`,
  CRLF: (text) => text.replaceAll("\n", "\r\n"),
  "UTF-16LE with a mark": (text) => utf16(`\ufeff${text.replaceAll("\n", "\r\n")}`),
  "UTF-16LE without": utf16,
  "UTF-16BE with a mark": (text) => utf16(`\ufeff${text}`).swap16(),
  "UTF-16BE without": (text) => utf16(text).swap16(),
  "between prompts": (text) => `\x1b[32m{ada}@gpu-01\x1b[0m:~$ nvidia-smi -q -x > <out>\n${text}{ada}@gpu-01:~$ `,
  "in a ticket": (text) => `Here it is:\n\`\`\`\n${text}\`\`\`\nThanks`,
  "from a web page": (text) => text.replaceAll(" ", "\u00a0"),
  indented: (text) => text.replace(/^/gm, "    "),
  "on one line": (text) => text.replace(/\n */g, ""),
  "three times": (text) => text.repeat(3),
};

describe.for(Object.entries({ xml, json }))("%s", ([, text]) => {
  test.for(Object.entries(ways))("is read %s", ([, save]) => {
    expect(diagnose(save(text)).findings).toMatchObject([{ check: "power-limit-lowered", gpuId: gpuId() }]);
  });
});

const slowed = (word: string, reason: string) => ({
  [`clocks_${word}_reasons`]: { [`clocks_${word}_reason_${reason}`]: "Active" },
});
const link = (pcie_gen: object, gpu_util = "100 %") => ({
  pci: { pci_gpu_link_info: { pcie_gen } },
  utilization: { gpu_util },
});
const volatile = (fields: object) => ({ ecc_errors: { volatile: fields } });

// biome-ignore format: a case on each line
test.for<[string, object, ...string[]]>([
  ["the older power fields", { power_readings: { power_limit: "400 W", enforced_power_limit: "250.00 W", default_power_limit: "400.00 W" } }, "warning power-limit-lowered"],
  ["double-bit errors", volatile({ double_bit: { total: "2" } }), "critical memory-errors"],
  ["SRAM errors", volatile({ sram_uncorrectable: "1", dram_uncorrectable: "0" }), "critical memory-errors"],
  ["SRAM errors by kind", volatile({ sram_uncorrectable_parity: "0", sram_uncorrectable_secded: "1" }), "critical memory-errors"],
  ["old errors", { ecc_errors: { volatile: { dram_correctable: "9" }, aggregate: { dram_uncorrectable: "3" } } }],
  ["blacklisted pages", { retired_pages: { pending_blacklist: "Yes" } }, "warning memory-errors"],
  ["a remap failure", { remapped_rows: { remapped_row_failure: "Yes" } }, "critical memory-errors"],
  ["ECC off", { ecc_mode: { current_ecc: "Disabled", pending_ecc: "Disabled" } }, "warning ecc-off"],
  ["a pending MIG mode", { mig_mode: { current_mig: "Disabled", pending_mig: "Enabled" } }, "warning mode-pending"],
  ["modes", { persistence_mode: "Disabled", compute_mode: "Prohibited" }, "warning persistence-off", "warning compute-prohibited"],
  ["application clocks", { applications_clocks: { graphics_clock: "765 MHz" }, default_applications_clocks: { graphics_clock: "1095 MHz" } }, "warning clocks-held"],
  ["a slow link under load", link({ max_link_gen: "4", current_link_gen: "2" }), "warning pcie-degraded"],
  ["a slow link at idle", link({ max_link_gen: "4", current_link_gen: "1" }, "0 %")],
  ["an older slot", link({ max_link_gen: "3", current_link_gen: "3", max_device_link_gen: "4", max_host_link_gen: "3" })],
  ["a load of 4,294,967,295 %", link({ max_link_gen: "4", current_link_gen: "1" }, "4294967295 %")],
  ["a fabric in progress", { fabric: { state: "In Progress", status: "N/A" } }, "critical fabric"],
  ["a registered one", { fabric: { state: "Completed", status: "Success" } }],
  ["a recovery action", { gpu_recovery_action: "Reboot" }, "critical xid"],
  ["the older reset status", { gpu_reset_status: { reset_required: "Yes" } }, "critical xid"],
  ["a lost GPU", { temperature: { gpu_temp: "GPU is lost" } }, "critical gpu-lost"],
  ["error texts", { persistence_mode: "[Unknown Error]", compute_mode: "N/A", gpu_power_readings: { current_power_limit: "[Insufficient Permissions]", default_power_limit: "400 W" } }],
  ["a process's unescaped name", { processes: { process_info: { pid: "1", process_name: "a <b> & c" } } }],
])("XML with %s", ([, fields, ...expected]) => {
  expect(verdicts(diagnose(smiXml(fields)))).toEqual(expected);
});

test.for(["throttle", "event"])("a loop's documents are samples, with %s reasons", (word) => {
  const hot = smiXml(slowed(word, "hw_thermal_slowdown"));
  expect(diagnose(hot).findings).toEqual([]);
  expect(diagnose(hot).skipped).toContainEqual(expect.objectContaining({ check: "thermal-slowdown", gpuId: gpuId() }));
  // Ctrl+C cuts the last one off.
  expect(verdicts(diagnose(hot.repeat(50) + hot.slice(0, 200)))).toEqual(["warning thermal-slowdown"]);
  expect(verdicts(diagnose(smiXml(slowed(word, "hw_power_brake_slowdown")).repeat(2)))).toEqual([
    "warning power-brake",
  ]);
});

test("a GPU that leaves a loop is lost, and GPUs with masked UUIDs go by address", () => {
  expect(diagnose(smiXml({}, {}) + smiXml({})).findings).toMatchObject([{ check: "gpu-lost", gpuId: gpuId(1) }]);
  const masked = diagnose(smiXml({ uuid: "GPU-xxxx" }, { uuid: "GPU-xxxx", ...limitedGpu }));
  expect(masked.findings).toMatchObject([{ command: "sudo nvidia-smi -i 0000:02:00.0 -pl 400" }]);
});

const MISMATCH = "Failed to initialize NVML: Driver/library version mismatch\nNVML library version: 535.161\n";
const UNREACHABLE = "Unable to determine the device handle for GPU0000:3B:00.0: Unknown Error\n";

test.for([
  [`$ nvidia-smi -q -x\n${MISMATCH}`, "driver-mismatch", "535.161"],
  [smiXml({}) + MISMATCH, "driver-mismatch", "535.161"],
  ["NVIDIA-SMI has failed because it couldn't communicate with the NVIDIA driver.", "driver-missing", "not loaded"],
  ["Failed to initialize NVML: Unknown Error", "gpu-lost", "no GPU"],
  ["No devices were found", "gpu-lost", "no GPU"],
  [UNREACHABLE, "gpu-lost", "0000:3b:00.0"],
  [UNREACHABLE + smiXml({}), "gpu-lost", "0000:3b:00.0"],
])("a failed nvidia-smi is a finding: %#", ([text, check, words]) => {
  expect(diagnose(text).findings).toMatchObject([
    { check, severity: "critical", summary: expect.stringContaining(words) },
  ]);
});

// biome-ignore format: a case on each line
test.for([
  ["nothing", "\n", "is empty"],
  ["plain text", "==============NVSMI LOG==============\nDriver Version : 535", "nvidia-smi -q -x"],
  ["the table", "| NVIDIA-SMI 535.104.05   Driver Version: 535.104.05 |", "plain text"],
  ["XML with no end", xml.slice(0, -30), "cut off"],
  ["XML with no start", xml.slice(120), "cut off"],
  ["XML with no middle", xml.replace(/<default_power.*\n.*\n/, ""), "parts of its XML missing"],
  ["XML with no GPU", smiXml(), "lists no GPU"],
  ["two hosts", xml + smiXml({ uuid: "GPU-other" }), "different GPUs"],
  ["too many GPUs", smiXml(...Array(129).fill({})), "more than 128"],
  ["entities", xml.replace("<gpu ", '<!DOCTYPE a [<!ENTITY b "c">]><gpu '), "entities"],
  ["a huge document", xml.replace("<gpu ", `${" ".repeat(2 ** 24)}<gpu `), "over 16 MiB"],
  ["an endless terminal code", `\x1b[${"1;".repeat(2 ** 22)}`, "neither"],
  ["no access", "Failed to initialize NVML: Insufficient Permissions", "no access"],
  ["half a snapshot", json.slice(0, 2000), "cut off"],
  ["a newer snapshot", json.replace('"formatVersion": 1', '"formatVersion": 2'), "newer Warpwatch"],
  ["other JSON", '{"findings": []}', "not a snapshot"],
  ["other XML", "<html><body>502</body></html>", "neither"],
])("%s is refused", ([, text, reason]) => {
  expect(() => diagnose(text)).toThrow(UserError);
  expect(() => diagnose(text)).toThrow(reason);
});

test("an entity that is declared above the document is not expanded", () => {
  const declared = smiXml({ product_name: "&name; &amp; co" }).replace(
    /<!DOCTYPE.*/,
    '<!DOCTYPE a [<!ENTITY name "expanded">]>',
  );
  expect(diagnose(declared).gpus).toMatchObject([{ name: "&name; & co" }]);
});

test("damaged files are refused or read, and print no control characters", () => {
  const whole = fc.constantFrom(h200.replace(/<supported_clocks>[\s\S]*<\/supported_clocks>/, ""), xml, json);
  const insert = fc.oneof(
    fc.string({ unit: "binary", maxLength: 4 }),
    fc.constantFrom("-", "9e99", "<a/>", "\x1b[2J", "\x07"),
  );
  const property = fc.property(whole, fc.nat(), fc.nat(12), insert, (text, place, cut, added) => {
    const at = place % text.length;
    try {
      const shown = describeDiagnosis(diagnose(text.slice(0, at) + added + text.slice(at + cut)), false);
      expect(shown.replaceAll("\n", "")).not.toMatch(/\p{Cc}|check itself failed/u);
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
    }
  });
  fc.assert(property, { numRuns: cases(80) });
});

test("colour only repeats the severity", () => {
  const [plain, coloured] = [false, true].map((withColour) => describeDiagnosis(diagnose(xml), withColour));
  expect(coloured).toBe(plain.replace("WARNING", "\x1b[1;33mWARNING\x1b[0m"));
});
