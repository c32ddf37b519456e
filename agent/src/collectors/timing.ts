export const defaultRhythm = {
  processSeconds: 5,
  /** For AMD's and Intel's settings and counters, and the bus while no GPU answers. */
  settingSeconds: 12,
  factSeconds: 300,
  /** How often surveys hear of the time while nothing changes. */
  surveySeconds: 10,
  /** How long a driver may take to start, or a GPU to give its name, before it is hung. */
  startSeconds: 20,
  /** How long a child may take over CUDA, or over one OpenCL library. */
  childSeconds: 30,
  /** How long a new process is given to load its libraries, before the first look at them. */
  settleSeconds: 5,
  /** How many processes have their libraries looked at in one go. */
  processesPerLook: 8,
};
export type Rhythm = typeof defaultRhythm;

/** One observation's time. */
export interface Tick {
  /** Seconds on the sampler's clock. */
  now: number;
  /** When to stop waiting, as `performance.now()` counts. */
  deadline: number;
}

/** Ticks come a little early as often as a little late. */
const JITTER_SECONDS = 0.25;

/** Work that is due at once, and again some seconds after it was last done. */
export class Chore {
  private doneAt = Number.NEGATIVE_INFINITY;

  constructor(private readonly seconds: number) {}

  isDue(now: number): boolean {
    return now - this.doneAt >= this.seconds - JITTER_SECONDS;
  }

  done(now: number): void {
    this.doneAt = now;
  }

  /** True, and done, when it is due. */
  claim(now: number): boolean {
    const due = this.isDue(now);
    if (due) this.done(now);
    return due;
  }

  reset(): void {
    this.doneAt = Number.NEGATIVE_INFINITY;
  }
}

/** A value, or a promise of it when it has to be waited for. A steady second waits for nothing, and so makes no promise. */
export type Soon<Value> = Value | Promise<Value>;

/** Goes on at once with a value that is at hand. */
export function andThen<Value, Next>(value: Soon<Value>, next: (value: Value) => Soon<Next>): Soon<Next> {
  return value instanceof Promise ? value.then(next) : next(value);
}

export function all<Value>(values: Soon<Value>[]): Soon<Value[]> {
  return values.some((value) => value instanceof Promise) ? Promise.all(values) : (values as Value[]);
}

/** What the promise gives, or undefined once the deadline has passed. */
export function before<T>(deadline: number, promise: Promise<T>): Promise<T | undefined> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(resolve, Math.max(1, Math.ceil(deadline - performance.now())), undefined);
    promise.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}
