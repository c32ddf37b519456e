// `warpwatch inspect` beside cuobjdump, on large libraries. Needs GNU time.
// npm run bench:inspect -- LIBRARY… [--runs N]
import { readFileSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { isDeepStrictEqual, parseArgs } from "node:util";
import { repositoryRoot } from "../support/processes";
import { codeIn, countImages } from "./files";
import { countListed, cuobjdump, lacksToolkit, run } from "./toolkits";

const LARGE_BYTES = 400e6;

const { values: flags, positionals: libraries } = parseArgs({
  options: { runs: { type: "string", default: "5" } },
  allowPositionals: true,
});
if (lacksToolkit("13") || !libraries.some((path) => statSync(path).size >= LARGE_BYTES)) {
  console.error("This needs cuobjdump, and the path of a library of 400 MB or more, such as libcublasLt.so.");
  process.exit(2);
}

async function timed(line: string[]) {
  const started = performance.now();
  // An exit status of 1 only says that the library does not start natively.
  const { stdout, stderr } = await run("/usr/bin/time", ["-f", "%U %S %M", ...line]).catch((error) => {
    if (error.code === 1) return error;
    throw error;
  });
  const [user, system, kibibytes] = stderr.trim().split("\n").at(-1).split(" ").map(Number);
  return { stdout, wall: (performance.now() - started) / 1000, cpu: user + system, mebibytes: kibibytes / 1024 };
}

/** The runs take turns, so that a change in the machine's load falls on all alike. The first round warms the cache. */
async function measure(lines: string[][]) {
  const rounds = [];
  for (let round = 0; round <= Number(flags.runs); round++) {
    rounds.push([]);
    for (const line of lines) rounds[round].push(await timed(line));
  }
  return lines.map((_, position) => {
    const sorted = (key: string) =>
      rounds
        .slice(1)
        .map((round) => round[position][key])
        .sort((a, b) => a - b);
    const median = (key: string) => sorted(key)[Math.floor(Number(flags.runs) / 2)];
    return {
      stdout: rounds[0][position].stdout,
      wall: median("wall"),
      cpu: median("cpu"),
      mebibytes: sorted("mebibytes").at(-1),
    };
  });
}

function verdict(isMet: boolean, text: string) {
  console.log(`  ${isMet ? "ok  " : "MISS"} ${text}`);
  if (!isMet) process.exitCode = 1;
}

console.log(`Load average ${readFileSync("/proc/loadavg", "utf8").split(" ")[0]}; medians of ${flags.runs} runs`);
for (const path of libraries) {
  const { size } = statSync(path);
  const commands = {
    inspect: [process.execPath, join(repositoryRoot, "apps/cli/dist/host.cjs"), "inspect", path, "--gpu", "9.0"],
    cuobjdump: [cuobjdump, "--list-elf", "--list-ptx", path],
    "bare node": [process.execPath, "-e", "0"],
  };
  const results = await measure(Object.values(commands));
  console.log(`${basename(path)}, ${Math.round(size / 1e6)} MB`);
  for (const [position, name] of Object.keys(commands).entries()) {
    const { wall, cpu, mebibytes } = results[position];
    console.log(`  ${name.padEnd(10)} ${wall.toFixed(2)} s wall, ${cpu.toFixed(2)} s CPU, ${mebibytes.toFixed(0)} MiB`);
  }
  const [ours, theirs] = results;
  const images = countImages(codeIn(path));
  const imageCount = Object.values(images).reduce((sum, count) => sum + count, 0);
  verdict(isDeepStrictEqual(images, countListed(theirs.stdout)), `the same ${imageCount} images of each target`);
  if (size < LARGE_BYTES) continue;
  const [byWall, byCpu] = [theirs.wall / ours.wall, theirs.cpu / ours.cpu];
  verdict(byWall >= 10, `${byWall.toFixed(1)} times as fast (${byCpu.toFixed(1)} by CPU time), at least 10`);
  verdict(ours.mebibytes < 100, `${ours.mebibytes.toFixed(0)} MiB at the peak, under 100`);
}
