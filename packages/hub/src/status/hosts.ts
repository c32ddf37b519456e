import { type AgentVersion, groupBy, type HubStatus, versionOrder } from "@warpwatch/model";
import type { HostRow } from "@warpwatch/store";

export const LISTED_HOSTS = 10;

type Row = Pick<HostRow, "id" | "name" | "agentVersion" | "refusedCount">;

export const highest = <Item>(items: Item[], score: (item: Item) => number): Item[] =>
  items.toSorted((one, other) => score(other) - score(one)).slice(0, LISTED_HOSTS);

export function refusalsOf(rows: Row[]): Pick<HubStatus["ingest"], "refusedCount" | "mostRefused"> {
  const refused = rows.flatMap(({ id, name, refusedCount }) => (refusedCount > 0 ? { id, name, refusedCount } : []));
  return {
    refusedCount: refused.reduce((sum, { refusedCount }) => sum + refusedCount, 0),
    mostRefused: highest(refused, ({ refusedCount }) => refusedCount),
  };
}

/** Null for a version that is no release's number. A pre-release comes before its release. */
function standingOf(version: string | null, hubVersion: string): AgentVersion["standing"] {
  if (version === null || !/^\d+\.\d/.test(version)) return null;
  const [release = "", hubRelease = ""] = [version, hubVersion].map((each) => each.split("-")[0]);
  const order =
    versionOrder(release, hubRelease) ||
    Number(version === release) - Number(hubVersion === hubRelease) ||
    versionOrder(version, hubVersion);
  if (order === 0) return "same";
  return order < 0 ? "behind" : "ahead";
}

const byName = new Intl.Collator("en", { numeric: true }).compare;

/** Newest first. */
export function agentVersionsOf(rows: Row[], hubVersion: string): AgentVersion[] {
  return [...groupBy(rows, ({ agentVersion }) => agentVersion)]
    .map(([version, hosts]) => ({
      version,
      hosts: hosts.length,
      standing: standingOf(version, hubVersion),
      examples: hosts
        .sort((one, other) => byName(one.name, other.name))
        .slice(0, LISTED_HOSTS)
        .map(({ id, name }) => ({ id, name })),
    }))
    .sort((one, other) => versionOrder(other.version ?? "", one.version ?? ""));
}
