import { mkdirSync, writeFileSync } from "node:fs";
import { cpus, totalmem } from "node:os";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { inspect } from "node:util";
import type { Figure } from "./figures";
import type { Options } from "./options";

export const say = (line: string) => console.log(`${new Date().toISOString().slice(11, 19)} ${line}`);

export const aside = (measure: string, measured: string): Figure => ({ measure, measured, target: null, met: null });

export const counted = (count: number) => Math.round(count).toLocaleString("en");

const wordFor = (met: boolean | null) => (met === null ? "" : met ? "yes" : "NO");

/** Prints and saves each figure as it comes, so that a run that is cut short keeps what it has. */
export class Report {
  private readonly figures: Figure[] = [];
  private readonly startedAt = new Date();
  private readonly machine =
    `${cpus().length} x ${cpus()[0]?.model}, ${counted(totalmem() / 2 ** 30)} GiB, Node.js ${process.version}`;

  constructor(private readonly options: Options) {
    mkdirSync(dirname(options.json), { recursive: true });
  }

  get hasMissed(): boolean {
    return this.figures.some(({ met }) => met === false);
  }

  add(...figures: Figure[]): void {
    for (const { measure, measured, met } of figures) say(`${measure}: ${measured}${met === false ? " (missed)" : ""}`);
    this.figures.push(...figures);
    const { startedAt, machine, options } = this;
    writeFileSync(
      options.json,
      JSON.stringify({ version: 1, startedAt, machine, options, figures: this.figures }, null, 2),
    );
  }

  /** A stage that fails or overruns is a miss, and gives undefined so that the others go on. */
  async stage<Result>(name: string, mostMinutes: number, run: () => Result | Promise<Result>) {
    say(`-- ${name}`);
    const overrun = async (): Promise<never> => {
      await sleep(mostMinutes * 60_000, undefined, { ref: false });
      throw new Error(`not done in ${mostMinutes} minutes`);
    };
    try {
      return await Promise.race([run(), overrun()]);
    } catch (error) {
      this.fail(name, error);
      return undefined;
    }
  }

  fail(name: string, error: unknown): void {
    console.error(inspect(error));
    this.add({ measure: name, measured: `failed: ${`${error}`.split("\n")[0]}`, target: "runs", met: false });
  }

  printTable(): void {
    const targets = this.figures.filter(({ target }) => target !== null);
    const asides = this.figures.filter(({ target }) => target === null);
    const minutes = (Date.now() - this.startedAt.getTime()) / 60_000;
    console.log("\n| Measure | Target | Measured | Met |\n|---|---|---|---|");
    for (const { measure, target, measured, met } of [...targets, ...asides]) {
      console.log(`| ${measure} | ${target ?? ""} | ${measured} | ${wordFor(met)} |`);
    }
    console.log(`\n${minutes.toFixed(1)} minutes on ${this.machine}. Saved in ${this.options.json}`);
  }
}
