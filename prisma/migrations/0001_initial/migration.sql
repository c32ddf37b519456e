-- Entities, as in schema.prisma.

CREATE TYPE "Role" AS ENUM ('viewer', 'operator', 'admin');

CREATE TABLE users (
  id text PRIMARY KEY,
  name text NOT NULL,
  name_key text NOT NULL,
  password_hash text NOT NULL,
  role "Role" NOT NULL,
  created_at timestamptz(3) NOT NULL DEFAULT CURRENT_TIMESTAMP
);
CREATE UNIQUE INDEX users_name_key_key ON users (name_key);

CREATE TABLE sessions (
  secret_hash text PRIMARY KEY,
  user_id text NOT NULL REFERENCES users ON DELETE CASCADE ON UPDATE CASCADE,
  expires_at timestamptz(3) NOT NULL
);
CREATE INDEX sessions_user_id_idx ON sessions (user_id);

CREATE TABLE api_tokens (
  id text PRIMARY KEY,
  name text NOT NULL,
  secret_hash text NOT NULL,
  role "Role" NOT NULL,
  user_id text REFERENCES users ON DELETE CASCADE ON UPDATE CASCADE,
  created_by text NOT NULL,
  created_at timestamptz(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
  expires_at timestamptz(3),
  last_used_at timestamptz(3)
);
CREATE UNIQUE INDEX api_tokens_secret_hash_key ON api_tokens (secret_hash);
CREATE INDEX api_tokens_user_id_idx ON api_tokens (user_id);

CREATE TABLE enrolment_tokens (
  id text PRIMARY KEY,
  secret_hash text NOT NULL,
  labels jsonb NOT NULL,
  max_uses integer,
  uses integer NOT NULL DEFAULT 0,
  created_by text NOT NULL,
  created_at timestamptz(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
  expires_at timestamptz(3) NOT NULL
);
CREATE UNIQUE INDEX enrolment_tokens_secret_hash_key ON enrolment_tokens (secret_hash);

CREATE TABLE hosts (
  id text PRIMARY KEY,
  name text NOT NULL,
  active_name text,
  secret_hash text NOT NULL,
  hardware text[],
  labels jsonb NOT NULL,
  declared jsonb NOT NULL,
  simulated boolean NOT NULL DEFAULT false,
  agent_version text,
  boot_id text,
  enrolment_token_id text,
  enrolled_at timestamptz(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
  retired_at timestamptz(3),
  owner_hub_id text,
  refused_count integer NOT NULL DEFAULT 0
);
CREATE UNIQUE INDEX hosts_active_name_key ON hosts (active_name);
CREATE UNIQUE INDEX hosts_secret_hash_key ON hosts (secret_hash);
CREATE INDEX hosts_name_idx ON hosts (name);

CREATE TABLE host_summaries (
  host_id text PRIMARY KEY REFERENCES hosts ON DELETE CASCADE ON UPDATE CASCADE,
  summary jsonb NOT NULL,
  updated_at timestamptz(3) NOT NULL
);

CREATE TABLE series (
  id serial PRIMARY KEY,
  host_id text NOT NULL REFERENCES hosts ON DELETE CASCADE ON UPDATE CASCADE,
  gpu_id text NOT NULL
);
CREATE UNIQUE INDEX series_host_id_gpu_id_key ON series (host_id, gpu_id);
CREATE INDEX series_gpu_id_idx ON series (gpu_id);

CREATE TABLE spool_cursors (
  host_id text NOT NULL REFERENCES hosts ON DELETE CASCADE ON UPDATE CASCADE,
  spool_id text NOT NULL,
  through bigint NOT NULL,
  PRIMARY KEY (host_id, spool_id)
);

CREATE TABLE events (
  host_id text NOT NULL REFERENCES hosts ON DELETE CASCADE ON UPDATE CASCADE,
  spool_id text NOT NULL,
  sequence bigint NOT NULL,
  at timestamptz(3) NOT NULL,
  kind text NOT NULL,
  gpu_id text,
  data jsonb NOT NULL,
  moved_from text,
  hidden boolean NOT NULL DEFAULT false,
  PRIMARY KEY (host_id, spool_id, sequence)
);
CREATE INDEX events_host_id_at_idx ON events (host_id, at);
CREATE INDEX events_at_idx ON events (at);
CREATE INDEX events_gpu_id_at_idx ON events (gpu_id, at);
CREATE INDEX events_moved_from_idx ON events (moved_from);

CREATE TABLE leases (
  name text PRIMARY KEY,
  holder text NOT NULL,
  expires_at timestamptz(3) NOT NULL
);

CREATE TABLE settings (
  key text PRIMARY KEY,
  value jsonb NOT NULL
);

-- Telemetry, which Prisma does not manage. Everywhere, `minute` is where a row starts, in minutes since 1970 UTC.

CREATE SCHEMA telemetry;

CREATE TABLE telemetry.seconds (
  series_id integer NOT NULL,
  minute integer NOT NULL,
  data bytea NOT NULL,
  PRIMARY KEY (series_id, minute)
) PARTITION BY RANGE (minute);

CREATE TABLE telemetry.minutes (
  series_id integer NOT NULL,
  minute integer NOT NULL,
  data bytea NOT NULL,
  PRIMARY KEY (series_id, minute)
) PARTITION BY RANGE (minute);

-- The arrays run in parallel, one element for each metric. Series 0 is the fleet.
CREATE TABLE telemetry.hours (
  series_id integer NOT NULL,
  minute integer NOT NULL,
  metrics smallint[] NOT NULL,
  counts smallint[] NOT NULL,
  minima real[] NOT NULL,
  means real[] NOT NULL,
  maxima real[] NOT NULL,
  PRIMARY KEY (series_id, minute)
) PARTITION BY RANGE (minute);

CREATE TABLE telemetry.fleet (
  series_id integer NOT NULL DEFAULT 0,
  minute integer NOT NULL,
  samples bigint NOT NULL,
  metrics smallint[] NOT NULL,
  gpus integer[] NOT NULL,
  readings double precision[] NOT NULL,
  PRIMARY KEY (series_id, minute)
) PARTITION BY RANGE (minute);

CREATE VIEW telemetry.hourly AS
SELECT series.host_id, nullif(series.gpu_id, '') AS gpu_id, to_timestamp(hours.minute * 60.0) AS hour, hours.minute, summary.*
FROM telemetry.hours
JOIN series ON series.id = hours.series_id,
unnest(metrics, counts, minima, means, maxima) AS summary (metric, seconds, min, mean, max);

-- Hours whose seconds are newer than their summaries.
CREATE TABLE telemetry.stale_hours (
  series_id integer NOT NULL,
  minute integer NOT NULL,
  PRIMARY KEY (series_id, minute)
);
CREATE INDEX ON telemetry.stale_hours (minute, series_id);

-- Writers only append here, so they never wait for each other, and a rollup clears just the marks that it saw.
CREATE TABLE telemetry.stale_fleet (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  minute integer NOT NULL
);

-- Series of deleted hosts whose rows are still to be removed.
CREATE TABLE telemetry.deleted_series (
  series_id integer PRIMARY KEY
);

-- For each tier, the end of the newest partition that was dropped.
CREATE TABLE telemetry.expired (
  tier text PRIMARY KEY,
  minute integer NOT NULL
);

-- Creating and then attaching takes a weaker lock than CREATE TABLE … PARTITION OF, which waits for every reader.
CREATE FUNCTION telemetry.attach_partition(tier text, name text, first_minute integer, end_minute integer)
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  IF EXISTS (SELECT FROM pg_inherits WHERE inhrelid = to_regclass(format('telemetry.%I', name))) THEN
    RETURN;
  END IF;
  -- Blocks and packs are compressed already, and are best kept in their rows.
  EXECUTE format(
    'CREATE TABLE IF NOT EXISTS telemetry.%I (LIKE telemetry.%I INCLUDING ALL) WITH (toast_tuple_target = 8160)',
    name, tier
  );
  EXECUTE format(
    'ALTER TABLE telemetry.%I ATTACH PARTITION telemetry.%I FOR VALUES FROM (%s) TO (%s)',
    tier, name, first_minute, end_minute
  );
END
$$;
