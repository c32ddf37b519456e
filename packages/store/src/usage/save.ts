import { IDLE_HOLDER, knownVerdicts } from "@warpwatch/model";
import type { Queryable } from "../pool";
import { ADD_FIGURES, DAY, FIGURES, HOUR, summedFigures } from "./figures";
import { type HostPart, jobsOf, processKeyOf } from "./grouping";

// Only parts that are new add to anything. The rest is least and greatest, so that any order of arrival ends the same.
const SAVE = `
  WITH given AS (
    SELECT * FROM jsonb_to_recordset($1) AS part (
      "hostId" text, "gpuId" text, holder text, "from" bigint, "to" bigint, model text, "user" text, "jobId" text,
      pid integer, command text, "peakMemoryBytes" bigint, "ageSeconds" bigint, "hasEnded" boolean,
      "gpuSeconds" float8, "meteredSeconds" float8, joules float8, "verdictSeconds" float8[], "waitingSeconds" float8)
  ), fresh AS (
    INSERT INTO usage_parts (host_id, to_second, gpu_id, holder, from_second, model, user_name, ${FIGURES})
    SELECT "hostId", "to", "gpuId", holder, "from", model, coalesce("user", ''),
      "gpuSeconds", "meteredSeconds", joules, "verdictSeconds", "waitingSeconds"
    FROM given WHERE "to" > "from"
    ON CONFLICT DO NOTHING RETURNING *
  ), sums AS (
    INSERT INTO usage_sums AS old (span_seconds, from_second, host_id, model, is_held, user_name, ${FIGURES})
    SELECT span, start, host_id, model, holder <> '${IDLE_HOLDER}', user_name, ${summedFigures("weight")}
    FROM fresh, unnest(ARRAY[${HOUR}, ${DAY}]) AS span,
      -- A part from before its host first heard the hub's clock may cross the hour.
      generate_series(from_second / span * span, to_second - 1, span) AS start,
      LATERAL (SELECT (least(to_second, start + span) - greatest(from_second, start))::float8
        / (to_second - from_second) AS weight) AS overlap
    GROUP BY 1, 2, 3, 4, 5, 6
    ON CONFLICT (span_seconds, from_second, host_id, model, is_held, user_name) DO UPDATE SET ${ADD_FIGURES}
  ), gpus AS (
    INSERT INTO usage_gpus AS old (host_id, gpu_id, model, from_second, to_second)
    SELECT host_id, gpu_id, max(model), min(from_second), max(to_second) FROM fresh GROUP BY 1, 2
    ON CONFLICT (host_id, gpu_id) DO UPDATE SET model = excluded.model,
      from_second = least(old.from_second, excluded.from_second), to_second = greatest(old.to_second, excluded.to_second)
  )
  INSERT INTO job_processes AS old (host_id, process_id, gpu_id, job_id, model, pid, user_name, command,
    from_second, to_second, left_second, peak_memory_bytes, ${FIGURES})
  SELECT host_id, holder, gpu_id, job_id, model, pid, user_name, command,
    from_second, to_second, left_second, peak_memory_bytes,
    coalesce(gpu_seconds, 0), coalesce(metered_seconds, 0), coalesce(joules, 0), coalesce(verdict_seconds, $2),
    coalesce(waiting_seconds, 0)
  FROM (
    SELECT "hostId" AS host_id, holder, "gpuId" AS gpu_id, max("jobId") AS job_id, max(model) AS model, max(pid) AS pid,
      max("user") AS user_name, max(command) AS command, min("to" - "ageSeconds") AS from_second, max("to") AS to_second,
      max("to") FILTER (WHERE "hasEnded") AS left_second, max("peakMemoryBytes") AS peak_memory_bytes
    FROM given WHERE "jobId" IS NOT NULL GROUP BY 1, 2, 3
  ) AS seen LEFT JOIN (
    SELECT host_id, holder, gpu_id, ${summedFigures()} FROM fresh GROUP BY 1, 2, 3
  ) AS spent USING (host_id, holder, gpu_id)
  ON CONFLICT (host_id, process_id, gpu_id) DO UPDATE SET ${ADD_FIGURES},
    user_name = coalesce(excluded.user_name, old.user_name), command = coalesce(excluded.command, old.command),
    from_second = least(old.from_second, excluded.from_second), to_second = greatest(old.to_second, excluded.to_second),
    left_second = greatest(old.left_second, excluded.left_second),
    peak_memory_bytes = greatest(old.peak_memory_bytes, excluded.peak_memory_bytes)`;

/** Applies each part once, however often it comes. The caller holds the hosts' locks. */
export async function saveUsage(sql: Queryable, parts: HostPart[]): Promise<void> {
  if (parts.length === 0) return;
  const ofProcesses = parts.filter(({ pid }) => pid !== null);
  const jobIds = ofProcesses.length > 0 ? await jobsOf(sql, ofProcesses) : null;
  const given = parts.map((part) => ({ jobId: part.pid === null ? null : jobIds?.get(processKeyOf(part)), ...part }));
  await sql.query(SAVE, [JSON.stringify(given), knownVerdicts.map(() => 0)]);
}
