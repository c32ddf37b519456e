import { type HostOutline, type Verdict, verdictLabels } from "@warpwatch/model";
import { shortModel } from "../lib/format";
import { labelPairs } from "../lib/labels";
import { byName, naturalOrder } from "../lib/order";
import { failingSources, type GpuView, type HostView, hasProblem, isReporting, meanOf, sumOf, tally } from "./model";

type Keep = (host: HostView, gpu?: GpuView) => boolean;

const judged = (verdict: Verdict): { label: string; keeps: Keep } => ({
  label: verdictLabels[verdict],
  keeps: (_, gpu) => gpu?.verdict === verdict,
});

/** Each is asked about every GPU, or once about a host that has none. */
export const states = {
  working: { label: "Any work", keeps: (_, gpu) => gpu?.use === "busy" },
  "compute-bound": judged("compute-bound"),
  "memory-bound": judged("memory-bound"),
  busy: judged("busy"),
  underfilled: judged("underfilled"),
  "transfer-bound": judged("transfer-bound"),
  starved: judged("starved"),
  held: { label: "Held but idle", keeps: (_, gpu) => gpu?.use === "held" },
  free: { label: "Free", keeps: (_, gpu) => gpu?.use === "free" },
  unknown: { label: "No verdict", keeps: (_, gpu) => gpu?.use === "unknown" },
  problem: { label: "Any problem", keeps: hasProblem },
  critical: { label: "Critical", keeps: (host) => host.problem === "critical" },
  warning: { label: "With warnings", keeps: (host) => host.problem === "warning" },
  fault: { label: "Lost or hung", keeps: (_, gpu) => gpu?.use === "fault" },
  failing: { label: "Failing source", keeps: (host) => failingSources(host).length > 0 },
  offline: { label: "Offline or silent", keeps: (host) => host.problem === "offline" },
  maintenance: { label: "In maintenance", keeps: (host) => host.maintenance === true },
} satisfies Record<string, { label: string; keeps: Keep }>;

const overReporting =
  (combine: typeof sumOf, pick: (gpu: GpuView) => number | null) =>
  (host: HostView): number | null =>
    combine(host.gpus.filter(isReporting).map(pick));

/** The highest rank comes first, an unknown one last, and ties go by name. */
export const sorts = {
  name: { label: "name", rank: () => 0 },
  problems: { label: "problems", rank: (host) => [null, "warning", "offline", "critical"].indexOf(host.problem) },
  load: { label: "load", rank: overReporting(meanOf, (gpu) => gpu.utilizationPercent) },
  free: { label: "free GPUs", rank: overReporting(sumOf, (gpu) => Number(gpu.use === "free")) },
  memory: { label: "memory used", rank: overReporting(sumOf, (gpu) => gpu.memoryUsedBytes) },
  power: { label: "power", rank: overReporting(sumOf, (gpu) => gpu.powerWatts) },
} satisfies Record<string, { label: string; rank(host: HostView): number | null }>;

export interface FleetQuery {
  search: string;
  /** `key=value`; a host must have them all. */
  labels: string[];
  user: string;
  model: string;
  state: keyof typeof states | "";
  /** "model", "state", "label:KEY", or empty. */
  group: string;
  sort: keyof typeof sorts;
  view: "rows" | "heat" | null;
}

function keyIn<Table extends object>(table: Table, key: string | null): keyof Table | null {
  return key !== null && Object.hasOwn(table, key) ? (key as keyof Table) : null;
}

export function parseFleetQuery(text: string): FleetQuery {
  const query = new URLSearchParams(text);
  const view = query.get("view");
  return {
    search: query.get("q") ?? "",
    labels: [...new Set(query.getAll("label"))],
    user: query.get("user") ?? "",
    model: query.get("model") ?? "",
    state: keyIn(states, query.get("state")) ?? "",
    group: query.get("group") ?? "",
    sort: keyIn(sorts, query.get("sort")) ?? "name",
    view: view === "rows" || view === "heat" ? view : null,
  };
}

export const wordsOf = (search: string): string[] => search.toLowerCase().split(/\s+/).filter(Boolean);

export function matchesWords(text: string, words: string[]): boolean {
  const lowered = text.toLowerCase();
  return words.every((word) => lowered.includes(word));
}

export function hostText({ name, labels }: Pick<HostOutline, "name" | "labels">): string {
  return [name, ...labelPairs(labels)].join(" ");
}

/** Ids are random digits, so a short word such as "a100" or "03" would be found in some by chance. */
const SHORTEST_ID_PART = 6;

export function matchesGpu(context: string, gpu: Pick<GpuView, "id" | "name" | "users">, words: string[]): boolean {
  const text = [context, gpu.name, ...gpu.users].join(" ").toLowerCase();
  return words.every(
    (word) => text.includes(word) || (word.length >= SHORTEST_ID_PART && gpu.id.toLowerCase().includes(word)),
  );
}

/** The hosts that match, each with only its matching GPUs. */
export function filterHosts(hosts: readonly HostView[], query: FleetQuery): readonly HostView[] {
  const { labels, user, model, state } = query;
  const words = wordsOf(query.search);
  if (labels.length === 0 && words.length === 0 && !user && !model && !state) return hosts;
  const inState: Keep = state ? states[state].keeps : () => true;
  return hosts.flatMap((host) => {
    if (!labels.every((pair) => labelPairs(host.labels).includes(pair))) return [];
    const text = words.length > 0 ? hostText(host) : "";
    if (host.gpus.length === 0) return !user && !model && inState(host) && matchesWords(text, words) ? [host] : [];
    const gpus = host.gpus.filter(
      (gpu) =>
        inState(host, gpu) &&
        (!user || gpu.users.includes(user)) &&
        (!model || gpu.name === model) &&
        (words.length === 0 || matchesGpu(text, gpu, words)),
    );
    return gpus.length > 0 ? [{ ...host, gpus }] : [];
  });
}

export function sortHosts(hosts: readonly HostView[], sort: FleetQuery["sort"]): HostView[] {
  return hosts
    .map((host) => ({ host, rank: sorts[sort].rank(host) ?? -1 }))
    .sort((one, other) => other.rank - one.rank || byName(one.host, other.host))
    .map(({ host }) => host);
}

export interface Group {
  /** Null when the fleet is not grouped. */
  name: string | null;
  hosts: HostView[];
}

/** The groups that a host is in. One with mixed models is split between them. */
function placesOf(host: HostView, group: string): [name: string | null, host: HostView][] {
  if (group === "state" && host.maintenance) return [["In maintenance", host]];
  if (group === "state") return [[hasProblem(host) ? "Needs attention" : "Working", host]];
  if (group === "model") {
    const models = tally(host.gpus.map(({ name }) => shortModel(name)));
    if (models.length === 0) return [["No GPUs", host]];
    return models.map(([model]) => [
      model,
      { ...host, gpus: host.gpus.filter(({ name }) => shortModel(name) === model) },
    ]);
  }
  if (!group.startsWith("label:")) return [[null, host]];
  const key = group.slice("label:".length);
  return [[Object.hasOwn(host.labels, key) ? `${key}=${host.labels[key]}` : `Without ${key}`, host]];
}

export function groupHosts(hosts: HostView[], group: string): Group[] {
  if (!group && hosts.length > 0) return [{ name: null, hosts }];
  const groups = new Map<string | null, Group>();
  for (const [name, host] of hosts.flatMap((each) => placesOf(each, group))) {
    if (!groups.has(name)) groups.set(name, { name, hosts: [] });
    groups.get(name)?.hosts.push(host);
  }
  const isLeftOver = ({ name }: Group): number => Number(name === "No GPUs" || name?.startsWith("Without "));
  return [...groups.values()].sort(
    (one, other) => isLeftOver(one) - isLeftOver(other) || naturalOrder(one.name ?? "", other.name ?? ""),
  );
}
