export interface ThrottleReason {
  readonly bit: number;
  readonly label: string;
  /** False for reasons that a healthy GPU reports. */
  readonly fault: boolean;
}

/** The bits of the `throttleReasons` metric, which are NVML's clock-event reasons. */
export const throttleReasons: readonly ThrottleReason[] = [
  { bit: 0x1, label: "idle", fault: false },
  { bit: 0x2, label: "application clocks", fault: false },
  { bit: 0x4, label: "power cap", fault: false },
  { bit: 0x8, label: "hardware slowdown", fault: true },
  { bit: 0x10, label: "sync boost", fault: false },
  { bit: 0x20, label: "thermal slowdown (software)", fault: false },
  { bit: 0x40, label: "thermal slowdown (hardware)", fault: true },
  { bit: 0x80, label: "power brake", fault: true },
  { bit: 0x100, label: "display clocks", fault: false },
];

export function throttleReasonsIn(flags: number): ThrottleReason[] {
  return throttleReasons.filter(({ bit }) => (flags & bit) !== 0);
}
