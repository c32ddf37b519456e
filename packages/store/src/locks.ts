/** First keys of PostgreSQL's advisory locks. Hubs of different releases share them, so they never change. */
export const advisoryLocks = {
  migration: 468_001,
  partitions: 468_002,
  host: 468_003,
  moves: 468_004,
  connected: 468_010,
  restore: 468_011,
  results: 468_020,
  jobs: 468_030,
} as const;
