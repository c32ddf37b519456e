/** The place of each figure that a host's meter writes. */
export const HOST_FIGURES = { busyTicks: 0, totalTicks: 1, totalBytes: 2, availableBytes: 3, loadAverage: 4 } as const;

export interface HostMeter {
  /** Writes NaN for what cannot be read. */
  read(figures: Float64Array): void;
  close(): void;
}
