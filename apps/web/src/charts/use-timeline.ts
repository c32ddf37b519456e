import type { History, LiveSample } from "@warpwatch/model";
import { useMemo } from "react";
import useSWR, { type SWRResponse } from "swr";
import { type ApiError, get } from "../lib/api";
import { HOUR, isoOf, MINUTE } from "../lib/time";
import { changeQuery, useQuery } from "../lib/use-query";
import { useCatchUp, useConnection, useLive } from "../live/hooks";
import type { ChartSpec, PointsOf } from "./lines";
import { joinLive, pointsOf, readingsOf } from "./points";
import { type Preset, parseRange, queryOf, type Range, type Span, spanOf } from "./range";

const NO_SAMPLES: readonly LiveSample[] = [];

export interface RangeControl {
  range: Range;
  /** The span at this moment. */
  current(): Span;
  show(span: Span): void;
}

export function useRange(defaultRange: Preset): RangeControl {
  const connection = useConnection();
  const query = useQuery();
  return useMemo(() => {
    const range = parseRange(query, defaultRange);
    return {
      range,
      current: () => spanOf(range, connection.state().now),
      show: (span) => changeQuery(queryOf(span, connection.state().now)),
    };
  }, [query, defaultRange, connection]);
}

interface RangeAnswer<Answer> {
  answer: Answer;
  fetchedAt: number;
}

/** Fetches `path` for a range: again from time to time while it is live, and whenever data may have been missed. */
export function useRangeFetch<Answer>(
  path: string,
  range: Range,
  hostId: string | undefined,
): SWRResponse<RangeAnswer<Answer>, ApiError> {
  const connection = useConnection();
  const paused = useLive((state) => state.paused);
  // Without a host there are no live samples to continue from, so only fetching moves the chart.
  const refreshSeconds = hostId === undefined && range.live && range.seconds <= HOUR ? 10 : MINUTE;
  async function fetchRange(): Promise<RangeAnswer<Answer>> {
    const fetchedAt = connection.state().now;
    const { from, to } = spanOf(range, fetchedAt);
    // `to` is exclusive, and a live range's last samples arrive while the request travels.
    const query = new URLSearchParams({ from: isoOf(from), to: isoOf(to + (range.live ? 3 : 1)) });
    return { answer: await get<Answer>(`${path}&${query}`), fetchedAt };
  }
  const response = useSWR<RangeAnswer<Answer>, ApiError>([path, range], fetchRange, {
    refreshInterval: range.live && !paused ? refreshSeconds * 1000 : 0,
    revalidateOnFocus: range.live && !paused,
    keepPreviousData: true,
    dedupingInterval: 0,
    shouldRetryOnError: ({ status }: ApiError) => status === 0 || status >= 500,
  });
  useCatchUp(response.mutate, hostId);
  return response;
}

export interface Timeline extends RangeControl {
  span: Span;
  stepSeconds: number;
  pointsOf: PointsOf;
  /** Nothing has been fetched yet, or what is shown is from the range before. */
  loading: boolean;
  error: ApiError | undefined;
}

interface TimelineOptions {
  path: string;
  charts: ChartSpec[];
  defaultRange: Preset;
  /** The host whose live samples continue the history. The page must be watching it. */
  hostId?: string;
}

export function useTimeline({ path, charts, defaultRange, hostId }: TimelineOptions): Timeline {
  const control = useRange(defaultRange);
  const { range } = control;
  const metrics = new Set(charts.flatMap(({ lines }) => lines.map(({ metric }) => metric)));
  const { data, error, isLoading } = useRangeFetch<History>(`${path}?metrics=${[...metrics]}`, range, hostId);
  const stepSeconds = data?.answer.stepSeconds ?? 1;

  // With steps of a minute or more, the fetch each minute keeps up, and a redraw each second would move nothing.
  const moving = range.live && stepSeconds < MINUTE;
  const samples = useLive((state) => (moving ? state.samples : NO_SAMPLES));
  const now = useLive((state) => (moving || !data ? Math.floor(state.now) : data.fetchedAt));
  const span = useMemo(() => spanOf(range, now), [range, now]);

  const stored = useMemo(
    () => new Map(data?.answer.traces.map((trace) => [`${trace.metric} ${trace.gpuId}`, pointsOf(trace)])),
    [data],
  );
  const joined = useMemo((): PointsOf => {
    const tail = samples.filter((sample) => sample.hostId === hostId);
    return ({ metric, gpuId }) => {
      const points = stored.get(`${metric} ${gpuId}`) ?? [];
      const join = { metric, stepSeconds, fetchedAt: data?.fetchedAt ?? 0 };
      return tail.length === 0 ? points : joinLive(points, readingsOf(tail, metric, gpuId), join);
    };
  }, [stored, samples, hostId, stepSeconds, data]);

  return { ...control, span, stepSeconds, pointsOf: joined, loading: isLoading, error };
}
