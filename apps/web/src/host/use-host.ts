import type { HostDetail } from "@warpwatch/model";
import { useEffect } from "react";
import useSWR, { type SWRResponse } from "swr";
import { type ApiError, get } from "../lib/api";
import { hostPath } from "../lib/paths";
import { useCatchUp, useLiveHost } from "../live/hooks";

type HostAnswer = Pick<SWRResponse<HostDetail, ApiError>, "data" | "error" | "mutate">;

/** A host as the live socket has it, or else as the API does: the socket may be down, and the host retired or gone. */
export function useHost(hostId: string | undefined): HostAnswer {
  const live = useLiveHost(hostId);
  const { data, error, mutate } = useSWR<HostDetail, ApiError>(hostId && hostPath(hostId), get);
  useCatchUp(mutate);
  const isLive = live !== undefined;
  useEffect(() => {
    if (!isLive) mutate();
  }, [isLive, mutate]);
  const gone = error?.status === 404;
  return { data: gone ? undefined : (live ?? data), error: live && !gone ? undefined : error, mutate };
}
