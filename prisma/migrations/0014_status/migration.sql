CREATE TABLE hub_reports (
  hub_id text PRIMARY KEY,
  report jsonb NOT NULL,
  at timestamptz(3) NOT NULL
);

CREATE TABLE size_readings (
  hour integer PRIMARY KEY,
  at timestamptz(3) NOT NULL,
  database text NOT NULL,
  sizes jsonb NOT NULL
);
