import { printable, type Start } from "@warpwatch/model";
import type { PlacedStart, Report, ReportedFile } from "./report";

const LONGEST_LINE = 8192;
const MOST_HOSTS = 8;

const outcomes: Record<Start["outcome"], string> = {
  native: "starts natively",
  jit: "starts by JIT",
  fails: "does not start",
  "no-gpu-code": "has nothing to start",
};

const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** Names of files, hosts and GPUs come from others, and a terminal obeys what it is sent. */
const safe = (line: string): string => printable(line, LONGEST_LINE);

const machineOf = ({ gpu, driver }: PlacedStart): string => (driver === null ? gpu : `${gpu}, driver ${driver}`);

function fleetLine({ gpuNames, gpuCount = 0, hostNames = [] }: PlacedStart): string | undefined {
  const more = hostNames.length > MOST_HOSTS ? ` and ${hostNames.length - MOST_HOSTS} more` : "";
  return gpuNames && `${gpuCount} × ${gpuNames.join(", ")}, in ${hostNames.slice(0, MOST_HOSTS).join(", ")}${more}`;
}

function sharesLine({ shares }: Start): string | undefined {
  if (!shares || Object.values(shares).includes(100)) return undefined;
  const { nativePercent, jitPercent, unusablePercent } = shares;
  return `Containers: ${nativePercent} % native, ${jitPercent} % JIT, ${unusablePercent} % not for this GPU.`;
}

/** The fix ends in a flag for each build system, which is easier to copy from a line of its own. */
function fixLines({ fix, flags }: Start): string[] {
  if (!fix || !flags) return fix ? [fix] : [];
  const [action, each = ""] = fix.split(": ");
  return [`${action}:`, ...each.split("; ").map((line) => line.replace(/^\S+/, (tool) => `  ${tool.padEnd(8)}`))];
}

function startLines(start: PlacedStart, told: Set<string | null>): string[] {
  const isTold = start.fix !== null && told.has(start.fix);
  told.add(start.fix);
  const fix = isTold ? [`The fix for ${start.gpu} is as above.`] : fixLines(start);
  const details = [fleetLine(start), start.reason, sharesLine(start), ...fix].filter((line) => line !== undefined);
  return [`  On ${machineOf(start)}: ${outcomes[start.outcome]}`, ...details.map((line) => `    ${line}`)];
}

const hasCode = ({ cubin, ptx, lto }: ReportedFile): boolean => cubin.length + ptx.length + lto.length > 0;

function fileLines(file: ReportedFile, told: Set<string | null>): string[] {
  const { path, cubin, ptx, lto, starts } = file;
  if (!hasCode(file)) return [path, "  No GPU code."];
  return [
    path,
    `  Machine code  ${cubin.join(" ") || "none"}`,
    `  PTX           ${ptx.join(" ") || "none"}`,
    ...(lto.length > 0 ? [`  LTO           ${lto.join(" ")}`] : []),
    ...starts.flatMap((start) => startLines(start, told)),
  ];
}

function summaryLines({ files, searchedFileCount }: Report): string[] {
  if (searchedFileCount === null) return [];
  const listed = files.filter(hasCode);
  const faults = files.filter(({ error }) => error !== null).length;
  const tallies = (listed[0]?.starts ?? []).map((start, position) => {
    const count = (outcome: Start["outcome"]): number =>
      listed.filter(({ starts }) => starts[position]?.outcome === outcome).length;
    return `  On ${machineOf(start)}: ${count("native")} native, ${count("jit")} by JIT, ${count("fails")} failing`;
  });
  const unread = faults > 0 ? `, ${faults} could not be read` : "";
  return [`Searched ${counted(searchedFileCount, "file")}: ${listed.length} with GPU code${unread}.`, ...tallies];
}

export function describeReport(report: Report): string {
  const told = new Set<string | null>();
  const readable = report.files.filter(({ error }) => error === null);
  const note = report.note !== null && readable.some(hasCode) ? [report.note] : [];
  return [...readable.map((file) => fileLines(file, told)), summaryLines(report), note]
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.map(safe).join("\n"))
    .join("\n\n");
}

export function describeErrors({ files }: Report): string[] {
  return files.flatMap(({ path, error }) => (error === null ? [] : safe(`warpwatch: ${path}: ${error}`)));
}
