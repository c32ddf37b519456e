import type { HubStatus } from "@warpwatch/model";
import type { ReactNode } from "react";
import useSWR from "swr";
import { type ApiError, get } from "../lib/api";
import { useLive } from "../live/hooks";
import { Fetched } from "../ui/fetched";
import { Columns } from "../ui/layout";
import { DiskCards } from "./disk-cards";
import { IngestCard, LagCard } from "./flow-cards";
import { HubsCard, VersionsCard } from "./hub-cards";
import { OutgrownCard } from "./outgrown";

const REFRESH_MILLISECONDS = 5000;

export function HubStatusCards(): ReactNode {
  const paused = useLive((state) => state.paused);
  const answer = useSWR<HubStatus, ApiError>("/status", get, { refreshInterval: paused ? 0 : REFRESH_MILLISECONDS });
  return (
    <Fetched answer={answer}>
      {(status) => (
        <>
          {status.capacity.outgrown && <OutgrownCard capacity={status.capacity} />}
          <Columns>
            <IngestCard status={status} />
            <LagCard status={status} />
          </Columns>
          <Columns>
            <DiskCards status={status} />
          </Columns>
          <HubsCard status={status} />
          <VersionsCard status={status} />
        </>
      )}
    </Fetched>
  );
}
