/** The host's clocks at one moment. */
export interface Moment {
  bootId: string;
  /** CLOCK_BOOTTIME, which nobody can step. */
  bootSeconds: number;
  wallSeconds: number;
}

/** When a sample was taken. */
export interface Stamp extends Moment {
  /** The hub's clock less CLOCK_BOOTTIME. Null until this boot has reached a hub. */
  offset: number | null;
  /** Since 1970 on the hub's clock; since boot while there is no offset. */
  second: number;
}

/** The hub read its clock somewhere between two readings of CLOCK_BOOTTIME. */
export interface Exchange {
  askedAt: number;
  hubSeconds: number;
  answered: Moment;
}

/** The seconds that one boot sampled before it reached a hub. */
interface Stretch {
  bootId: string;
  first: number;
  last: number;
  wallOffset: number;
  /** Puts them on the hub's clock. Fixed once, so that a resent sample keeps its second. */
  shift: number | null;
}

export interface TimelineState {
  latest: Stamp | null;
  /** The newest second on the hub's clock that has a sample. */
  lastSecond: number | null;
  clock: { bootId: string; offset: number } | null;
  stretches: Stretch[];
}

/** A hub's clock that steps back by up to this much is waited for. Beyond it, the old time is taken as wrong. */
export const LONGEST_WAIT_SECONDS = 60;
const STRETCHES_KEPT = 256;

const wallOffsetOf = ({ wallSeconds, bootSeconds }: Moment): number => Math.round(wallSeconds - bootSeconds);

/** Decides when to sample and which second a sample gets. It reads no clock itself. */
export class Timeline {
  /** `phase`, from 0 to 1, is how far into each second this host samples. */
  constructor(
    private readonly phase: number,
    readonly state: TimelineState = { latest: null, lastSecond: null, clock: null, stretches: [] },
  ) {}

  /** Claims the current second, or answers null when it already has a sample. */
  take(now: Moment): Stamp | null {
    if (this.secondsUntilDue(now) > 0) return null;
    const { bootId, bootSeconds, wallSeconds } = now;
    const stamp = {
      bootId,
      bootSeconds,
      wallSeconds,
      offset: this.offsetIn(bootId),
      second: Math.floor(this.timeAt(now)),
    };
    this.note(stamp);
    return stamp;
  }

  secondsUntilDue(now: Moment): number {
    const last = this.offsetIn(now.bootId) === null ? this.stretchOf(now.bootId)?.last : this.state.lastSecond;
    const wait = (last ?? Number.NEGATIVE_INFINITY) + 1 - this.timeAt(now);
    return wait > LONGEST_WAIT_SECONDS + 1 ? 0 : Math.max(0, wait);
  }

  /** Catches up with a sample that may have been taken after the state was saved. */
  recall(stamp: Stamp): void {
    const { latest } = this.state;
    if (latest?.bootId === stamp.bootId && latest.bootSeconds >= stamp.bootSeconds) return;
    if (stamp.offset !== null) this.state.clock = { bootId: stamp.bootId, offset: stamp.offset };
    this.note(stamp);
  }

  synchronise({ askedAt, hubSeconds, answered }: Exchange): void {
    const { bootId } = answered;
    const least = hubSeconds - answered.bootSeconds;
    // A slow answer says little, so the offset moves only as far as the exchange proves it wrong.
    const offset = Math.min(Math.max(this.offsetIn(bootId) ?? least, least), hubSeconds - askedAt);
    this.state.clock = { bootId, offset };
    this.placeStretches(answered, offset);
  }

  /** What to add to a stamp's second to have it on the hub's clock. Final after the next `synchronise`. */
  shiftOf(stamp: Stamp): number {
    return stamp.offset === null ? (this.stretchOf(stamp.bootId)?.shift ?? wallOffsetOf(stamp)) : 0;
  }

  private offsetIn(bootId: string): number | null {
    return this.state.clock?.bootId === bootId ? this.state.clock.offset : null;
  }

  private stretchOf(bootId: string): Stretch | undefined {
    return this.state.stretches.findLast((stretch) => stretch.bootId === bootId);
  }

  private timeAt(now: Moment): number {
    return now.bootSeconds + (this.offsetIn(now.bootId) ?? 0) - this.phase;
  }

  private note(stamp: Stamp): void {
    const { bootId, second } = stamp;
    this.state.latest = stamp;
    if (stamp.offset !== null) {
      this.state.lastSecond = second;
      return;
    }
    const end = { last: second, wallOffset: wallOffsetOf(stamp) };
    const stretch = this.stretchOf(bootId);
    if (stretch) Object.assign(stretch, end);
    else this.state.stretches.push({ bootId, first: second, shift: null, ...end });
  }

  private placeStretches(now: Moment, offset: number): void {
    const { state } = this;
    const unplaced = state.stretches.filter(({ shift }) => shift === null);
    const current = unplaced.find(({ bootId }) => bootId === now.bootId);
    const shift = Math.round(offset);
    const firstOfThisBoot = current ? current.first + shift : Math.floor(this.timeAt(now));
    const earlier = unplaced.filter((stretch) => stretch !== current);
    fitByWallTime(earlier, state.lastSecond ?? Number.NEGATIVE_INFINITY, firstOfThisBoot);
    if (current) {
      current.shift = shift;
      state.lastSecond = current.last + shift;
    }
    state.stretches = state.stretches.slice(-STRETCHES_KEPT);
  }
}

/** Boots that never reached a hub go by their wall clock, moved as little as keeps them in order between two seconds. */
function fitByWallTime(stretches: Stretch[], after: number, before: number): void {
  let floor = after;
  const pushed = stretches.map((stretch) => {
    const shift = Math.max(stretch.wallOffset, floor + 1 - stretch.first);
    floor = stretch.last + shift;
    return { stretch, shift };
  });
  let ceiling = before;
  for (const { stretch, shift } of pushed.reverse()) {
    stretch.shift = Math.min(shift, ceiling - 1 - stretch.last);
    ceiling = stretch.first + stretch.shift;
  }
}
