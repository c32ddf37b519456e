import {
  type GpuFacts,
  type GpuMetricName,
  limits,
  medianOf,
  type ProbeResult,
  throttleReasonsIn,
} from "@warpwatch/model";
import { figure, informative, rate, summarize } from "../measure";
import type { Outcome, Sample } from "../probe";

type Point = [seconds: number, value: number];
type Curve = ProbeResult["curves"][number];

/** At its power limit a GPU's clock swings about once a second, which must not pass for a slowdown. */
const SHORTEST_STRETCH_SECONDS = 1;

/** Means over equal stretches of a burn, so that a day takes no more room than a minute. */
export class Trace {
  private readonly stretches = new Map<number, { sum: number; count: number }>();
  private readonly stretchSeconds: number;

  constructor(private readonly burnSeconds: number) {
    this.stretchSeconds = Math.max(SHORTEST_STRETCH_SECONDS, burnSeconds / limits.pointsPerCurve);
  }

  add(seconds: number, value: number): void {
    if (seconds < 0 || seconds >= this.burnSeconds) return;
    const place = Math.min(Math.floor(seconds / this.stretchSeconds), limits.pointsPerCurve - 1);
    const { sum, count } = this.stretches.get(place) ?? { sum: 0, count: 0 };
    this.stretches.set(place, { sum: sum + value, count: count + 1 });
  }

  points(): Point[] {
    return [...this.stretches].map(([place, { sum, count }]) => [(place + 0.5) * this.stretchSeconds, sum / count]);
  }
}

export interface Burnt {
  facts: GpuFacts;
  seconds: number;
  /** Such as "bf16 tensor". */
  arithmetic: string;
  /** Each a second. */
  operations: Point[];
  bytes: Point[];
  /** Timed from the burn's start. */
  samples: Sample[];
}

const READINGS: [metric: GpuMetricName, name: string, unit: string][] = [
  ["smClockMhz", "SM clock", "MHz"],
  ["powerWatts", "power", "W"],
  ["temperatureCelsius", "temperature", "°C"],
  ["memoryTemperatureCelsius", "memory temperature", "°C"],
];
/** The burn's start and end are each this share of it. */
const END_SHARE = 0.1;
/** A healthy GPU loses a few percent as it warms up. */
const NOTABLE_SLOWDOWN_PERCENT = 10;

const valuesOf = (points: Point[]): number[] => points.map(([, value]) => value);
const curveOf = (name: string, yUnit: string, points: Point[]): Curve => ({ name, xUnit: "s", yUnit, points });

function readingsOf({ samples, seconds }: Burnt, metric: GpuMetricName): Point[] {
  const trace = new Trace(seconds);
  for (const { seconds: at, [metric]: value } of samples) {
    if (typeof value === "number") trace.add(at, value);
  }
  return trace.points();
}

function notesOf({ samples }: Burnt, slowdownPercent: number): string[] {
  const flags = samples.reduce((seen, { throttleReasons }) => seen | (throttleReasons ?? 0), 0);
  const alarming = throttleReasonsIn(flags).filter(({ fault, label }) => fault || label.startsWith("thermal"));
  const slowed = `It ended ${slowdownPercent.toFixed(0)} % slower than it began.`;
  return [
    ...(slowdownPercent >= NOTABLE_SLOWDOWN_PERCENT ? [slowed] : []),
    ...(alarming.length > 0 ? [`Its clocks were held back by: ${alarming.map(({ label }) => label).join(", ")}.`] : []),
  ];
}

export function reportBurn(burnt: Burnt): Outcome {
  const { facts, seconds, arithmetic, operations, bytes } = burnt;
  const workload = `${arithmetic} and memory for ${seconds} s`;
  if (operations.length === 0 || bytes.length === 0) return { workload };
  const rates = valuesOf(operations);
  const endLength = Math.ceil(rates.length * END_SHARE);
  const first = medianOf(rates.slice(0, endLength));
  const slowdownOf = (value: number): number => 100 * (1 - value / first);
  const slowdown = slowdownOf(medianOf(rates.slice(-endLength)));
  const timingOf = (points: Point[]): ReturnType<typeof summarize> =>
    summarize(valuesOf(points).map((value) => 1 / value));
  const power = valuesOf(readingsOf(burnt, "powerWatts"));
  const drawn = { ...figure("power", medianOf(power), "W"), limit: facts.powerLimitWatts || null };
  const scaled = (scale: (value: number) => number): Point[] => operations.map(([at, value]) => [at, scale(value)]);
  return {
    workload,
    measurements: [
      rate(`sustained ${arithmetic}`, 1, timingOf(operations), "TFLOP/s"),
      informative(rate("memory traffic beside it", 1, timingOf(bytes), "GB/s")),
      figure("slowdown", slowdown, "%"),
      ...(power.length > 0 ? [drawn] : []),
    ],
    curves: [
      curveOf(
        "rate",
        "TFLOP/s",
        scaled((value) => value / 1e12),
      ),
      curveOf("slowdown", "%", scaled(slowdownOf)),
      ...READINGS.map(([metric, name, unit]) => curveOf(name, unit, readingsOf(burnt, metric))),
    ].filter(({ points }) => points.length > 0),
    notes: notesOf(burnt, slowdown),
  };
}
