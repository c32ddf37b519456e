import { createHash } from "node:crypto";

const PROCESSES = ["hub", "agent", "postgres", "redis"] as const;
const LINKS = ["agent's link", "postgres link", "redis link"] as const;

export type Part = (typeof PROCESSES)[number] | (typeof LINKS)[number];
export type Harm = "kill" | "stall" | "cut" | "blackHole";

export const faultKinds = [
  ...PROCESSES.flatMap((part) => (["kill", "stall"] as const).map((harm) => ({ part, harm }))),
  ...LINKS.flatMap((part) => (["cut", "blackHole"] as const).map((harm) => ({ part, harm }))),
];

/** `at` is in seconds from the start. `which` chooses among several of a part, by its remainder. */
interface Moment {
  at: number;
  which: number;
}

export interface Fault extends Moment {
  part: Part;
  harm: Harm;
  seconds: number;
}

export interface Schedule {
  faults: Fault[];
  xids: Moment[];
  runs: (Moment & { delaySeconds: number })[];
}

export interface Pace {
  seconds: number;
  secondsPerFault: number;
  secondsPerRun: number;
  longestSeconds: number;
  /** The share of faults that outlast every lease and timeout, the longest of which is 35 s. */
  lastingShare: number;
}

/** Numbers from 0 up to 1, the same for the same seed. */
function randomFrom(seed: number) {
  let count = 0;
  return () => createHash("sha256").update(`${seed} ${count++}`).digest().readUInt32BE() / 2 ** 32;
}

/** Faults are dealt like cards, so every kind comes once before any comes again. */
export function drawSchedule(seed: number, pace: Pace): Schedule {
  const random = randomFrom(seed);
  const between = (least: number, most: number) => Math.round(10 * (least + random() * (most - least))) / 10;
  const which = () => Math.floor(12 * random());
  const moments = (apart: number): Moment[] =>
    Array.from({ length: Math.floor(pace.seconds / apart) }, (_, index) => ({
      at: between(index * apart, (index + 1) * apart),
      which: which(),
    }));

  const deck: typeof faultKinds = [];
  const faults = moments(pace.secondsPerFault).flatMap((moment) => {
    if (deck.length === 0) deck.push(...faultKinds);
    const seconds = random() < pace.lastingShare ? between(21, 45) : between(0.2, pace.longestSeconds);
    return deck.splice(Math.floor(random() * deck.length), 1).map((kind) => ({ ...moment, ...kind, seconds }));
  });
  const runs = moments(pace.secondsPerRun).map((moment) => ({ ...moment, delaySeconds: random() < 0.5 ? 0 : 3 }));
  return { faults, xids: moments(1), runs };
}

export const describeFault = ({ at, harm, part, which, seconds }: Fault) =>
  `${at.toFixed(1).padStart(7)} s  ${harm} ${part} (${which}) for ${seconds} s`;
