import type { HostDetail, HostOutline, LiveSample } from "@warpwatch/model";
import { createContext, useEffect, useMemo, useRef, useSyncExternalStore } from "react";
import { useProvided } from "../lib/context";
import { byName } from "../lib/order";
import { secondsOf } from "../lib/time";
import type { LiveConnection, LiveState } from "./connection";

export const LiveContext = createContext<LiveConnection | null>(null);

export const useConnection = (): LiveConnection => useProvided(LiveContext);

/** Renders again when the selected value changes, so it must not be built afresh on each call. */
export function useLive<Value>(select: (state: LiveState) => Value): Value {
  const connection = useConnection();
  const read = (): Value => select(connection.state());
  return useSyncExternalStore(connection.subscribe, read, read);
}

export const useNow = (): number => useLive(({ now }) => now);

export function useFleet(): LiveState["fleet"] {
  const connection = useConnection();
  useEffect(() => connection.watch({ fleet: true, hostIds: [] }), [connection]);
  return useLive(({ fleet }) => fleet);
}

/** Every host, by name. Empty until the fleet has arrived. */
export function useOutlines(): HostOutline[] {
  const fleet = useFleet();
  return useMemo(() => [...(fleet?.values() ?? [])].map(({ outline }) => outline).sort(byName), [fleet]);
}

function withSample(host: HostDetail, sample: LiveSample | undefined): HostDetail {
  if (!sample || (host.sampledAt !== null && secondsOf(host.sampledAt) > sample.second)) return host;
  const sampledAt = new Date(sample.second * 1000).toISOString();
  const gpus = host.gpus.map((gpu) => {
    const metrics = sample.gpus[gpu.id];
    const judged = { ...gpu, ...sample.judged[gpu.id] };
    return metrics ? { ...judged, metrics, sampledAt } : judged;
  });
  return { ...host, metrics: sample.host, sampledAt, loadAverages: sample.loadAverages, gpus };
}

/** A host with its newest values, or undefined until the hub has sent it. */
export function useLiveHost(hostId: string | undefined): HostDetail | undefined {
  const connection = useConnection();
  useEffect(() => (hostId ? connection.watch({ fleet: false, hostIds: [hostId] }) : undefined), [connection, hostId]);
  const host = useLive(({ details }) => (hostId ? details.get(hostId) : undefined));
  const sample = useLive(({ samples }) => samples.findLast((each) => each.hostId === hostId));
  return host && withSample(host, sample);
}

/** A returning host sends its backlog over these seconds. */
const BACKLOG_SECONDS = [2, 6, 15, 30, 60];

/** Calls `refetch` after a reconnect or a pause, and a few times after the host comes back. */
export function useCatchUp(refetch: () => unknown, hostId?: string): void {
  const spell = useLive((state) => state.spell);
  const hostState = useLive(({ details }) => (hostId ? details.get(hostId)?.state : undefined));
  const seen = useRef({ spell, hostState });
  useEffect(() => {
    const before = seen.current;
    seen.current = { spell, hostState };
    const resumed = spell !== before.spell;
    const returned = hostState === "online" && before.hostState === "offline";
    if (!resumed && !returned) return;
    refetch();
    // The first spell is the page loading. After a later one the hub may have restarted, and its hosts with it.
    if (!returned && before.spell === 0) return;
    const timers = BACKLOG_SECONDS.map((seconds) => setTimeout(() => refetch(), seconds * 1000));
    return () => timers.forEach(clearTimeout);
  }, [spell, hostState, refetch]);
}
