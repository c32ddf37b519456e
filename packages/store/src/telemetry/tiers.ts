export const MINUTES_PER_HOUR = 60;
export const MINUTES_PER_DAY = 1440;

/** The series under which the fleet's summaries are kept. */
export const FLEET_SERIES = 0;

/** The partitioned tables, and how many minutes a partition spans. The spans are part of the stored format. */
export const partitionMinutes = {
  seconds: MINUTES_PER_DAY,
  minutes: 7 * MINUTES_PER_DAY,
  hours: 56 * MINUTES_PER_DAY,
  fleet: 56 * MINUTES_PER_DAY,
} as const;
export type Tier = keyof typeof partitionMinutes;

/** Minutes since 1970; `to` is exclusive. */
export interface Span {
  from: number;
  to: number;
}

export const floorTo = (value: number, multiple: number): number => Math.floor(value / multiple) * multiple;
export const ceilTo = (value: number, multiple: number): number => Math.ceil(value / multiple) * multiple;

export const hourStart = (minute: number): number => floorTo(minute, MINUTES_PER_HOUR);
export const hourAt = (minute: number): Span => ({ from: minute, to: minute + MINUTES_PER_HOUR });
export const partitionStart = (tier: Tier, minute: number): number => floorTo(minute, partitionMinutes[tier]);
