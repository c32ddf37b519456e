-- Agents send all of it again when they connect.
DROP TABLE host_summaries;

-- Room in each page lets a row be rewritten there, with no new index entry.
CREATE TABLE host_summaries (
  host_id text NOT NULL REFERENCES hosts ON DELETE CASCADE ON UPDATE CASCADE,
  part text NOT NULL,
  value text NOT NULL,
  hub_id text NOT NULL,
  written_in bigint NOT NULL,
  PRIMARY KEY (host_id, part)
) WITH (fillfactor = 70);

CREATE UNLOGGED TABLE host_pulses (
  host_id text NOT NULL REFERENCES hosts ON DELETE CASCADE ON UPDATE CASCADE,
  part text NOT NULL,
  value text NOT NULL,
  hub_id text NOT NULL,
  written_in bigint NOT NULL,
  PRIMARY KEY (host_id, part)
) WITH (fillfactor = 50);

CREATE TABLE guesses (
  key text PRIMARY KEY,
  count integer NOT NULL,
  until timestamptz(3) NOT NULL
);
CREATE INDEX guesses_until_idx ON guesses (until);
