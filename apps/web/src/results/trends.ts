import { groupBy, type RunResult } from "@warpwatch/model";
import { secondsOf } from "../lib/time";
import { probeTitle } from "../runs/words";
import type { XyScene } from "./xy-scene";

export interface Trend {
  title: string;
  scene: XyScene;
}

function driverChanges(results: RunResult[]): XyScene["dividers"] {
  const known = results.flatMap(({ startedAt, conditions }) =>
    conditions?.driverVersion ? { x: secondsOf(startedAt), driver: conditions.driverVersion } : [],
  );
  return known.flatMap(({ x, driver }, at) => {
    const before = known[at - 1]?.driver ?? driver;
    return before === driver ? [] : { x, text: `driver ${before} → ${driver}` };
  });
}

function sceneOf(results: RunResult[], unit: string): XyScene {
  const readings = results.flatMap(({ startedAt, measurements, assessment }) =>
    measurements
      .filter((measurement) => measurement.better && measurement.unit === unit)
      .map(({ name, value }) => {
        const judged = assessment?.measurements.find((each) => each.name === name);
        const point: [number, number] = [secondsOf(startedAt), value];
        return { name, point, slow: judged?.fleet?.slow || judged?.history?.slow };
      }),
  );
  const lines = [...groupBy(readings, ({ name }) => name)].map(([name, own]) => ({
    name,
    points: own.map(({ point }) => point),
  }));
  const slow = readings.flatMap((reading) => (reading.slow ? [reading.point] : []));
  const alarms = slow.length > 0 ? [{ name: "slow", points: slow, isAlarming: true }] : [];
  return { xUnit: "time", yUnit: unit, lines: [...lines, ...alarms], dividers: driverChanges(results) };
}

/** A chart for each kind of work and each unit. Results that failed or shared the GPU say nothing of its speed. */
export function trendsOf(newestFirst: RunResult[]): Trend[] {
  const usable = newestFirst.filter(({ state, shared }) => state === "passed" && !shared).reverse();
  const works = groupBy(usable, ({ probe, backend, workload }) =>
    [probeTitle(probe), backend, workload].filter(Boolean).join(" · "),
  );
  return [...works].flatMap(([work, results]) => {
    const units = new Set(
      results.flatMap(({ measurements }) => measurements.flatMap(({ better, unit }) => (better ? unit : []))),
    );
    return [...units].map((unit) => ({ title: `${work}, in ${unit}`, scene: sceneOf(results, unit) }));
  });
}
