/** What one host, message or request may hold. docs/api.md lists them for users. */
export const limits = {
  messageBytes: 1_000_000,
  requestBodyBytes: 65_536,
  gpusPerHost: 128,
  /** Every GPU that a host has ever had counts. */
  seriesPerHost: 1024,
  metricsPerSeries: 128,
  metricNumber: 32_767,
  processesPerGpu: 256,
  migInstancesPerGpu: 32,
  sourcesPerHost: 32,
  hardwareIds: 256,
  blocksPerUpload: 2000,
  eventsPerUpload: 500,
  eventDataBytes: 16_384,
  labelsPerHost: 64,
  labelKeyLength: 63,
  labelValueLength: 255,
  nameLength: 253,
  idLength: 128,
  textLength: 256,
  commandLength: 1024,
  detailLength: 1024,
  passwordLength: { min: 8, max: 1024 },
  pageSize: 1000,
  pointsPerSeries: 100_000,
  pointsPerAnswer: 500_000,
  /** Stored rows below the hours tier that one request for history may need. */
  rowsPerRead: 300_000,
  watchedHosts: 16,
  /** How far ahead of the hub's clock a sample may be. */
  futureSeconds: 5,
} as const;
