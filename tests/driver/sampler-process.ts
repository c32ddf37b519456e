// Runs the real sampler, observing once for each line of input. The line says how many seconds pass first.
import { createInterface } from "node:readline";
import { openSampler } from "@warpwatch/agent/collectors";

async function main() {
  let now = 0;
  const sampler = openSampler({ ...JSON.parse(process.argv[2] ?? ""), now: () => now });
  let previous: Awaited<ReturnType<typeof sampler.observe>> | undefined;
  for await (const line of createInterface({ input: process.stdin })) {
    now += Number(line);
    const observation = await sampler.observe();
    const isSame = { facts: observation.facts === previous?.facts, status: observation.status === previous?.status };
    previous = observation;
    const flags = { isSame, needsNewProcess: sampler.needsNewProcess(), isStuck: sampler.isStuck() };
    console.log(JSON.stringify({ ...observation, ...flags, isSurveying: sampler.isSurveying() }));
  }
  sampler.close();
}

void main();
