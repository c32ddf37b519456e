import { type Channel, type Delivery, notificationLimits, type Page } from "@warpwatch/model";
import type { ReactNode } from "react";
import { type Pages, usePages } from "../lib/use-pages";
import { changeQuery, useQuery } from "../lib/use-query";
import { byId, when } from "../settings/shared";
import { type Choice, Select } from "../ui/controls";
import { Fetched } from "../ui/fetched";
import { Card, Muted, Row } from "../ui/layout";
import { ShowMore } from "../ui/show-more";
import { Status, type Tone } from "../ui/status";
import { type Column, Table } from "../ui/table";
import { useChannels } from "./use-channels";

const tones: Record<Delivery["state"], Tone> = { waiting: "plain", sent: "good", refused: "fault", abandoned: "fault" };
const stateChoices: Choice[] = [["", "Any outcome"], ...Object.keys(tones).map((state): Choice => [state, state])];

/** Empty stands for any. */
function useFilter(): { channelId: string; state: string } {
  const query = new URLSearchParams(useQuery());
  const channel = useChannels().data?.find(({ id }) => id === query.get("channel"));
  return {
    channelId: channel?.id ?? "",
    state: stateChoices.find(([state]) => state === query.get("state"))?.[0] ?? "",
  };
}

export function useDeliveries(): Pages<Page<Delivery>> {
  const given = Object.entries(useFilter()).filter(([, value]) => value);
  return usePages(`/deliveries?${new URLSearchParams([...given, ["limit", "50"]])}`);
}

const columnsFor = (channels: Channel[]): Column<Delivery>[] => [
  { name: "Time", fit: "moment", cell: ({ createdAt }) => when(createdAt) },
  { name: "Channel", cell: ({ channelId }) => channels.find(({ id }) => id === channelId)?.name ?? "" },
  { name: "Outcome", cell: ({ state }) => <Status tone={tones[state]}>{state}</Status> },
  {
    name: "Message",
    fit: "wrap",
    cell: ({ headline, detail }) => (
      <>
        <p>{headline}</p>
        <Muted>{detail}</Muted>
      </>
    ),
  },
  { name: "Attempts", fit: "end", cell: ({ attempts }) => attempts },
];

export function Deliveries({ answer }: { answer: Pages<Page<Delivery>> }): ReactNode {
  const channels = useChannels().data ?? [];
  const { channelId, state } = useFilter();
  const filters = (
    <Row>
      <Select
        aria-label="Channel"
        choices={[["", "Every channel"], ...channels.map(({ id, name }): Choice => [id, name])]}
        value={channelId}
        onChange={(event) => changeQuery({ channel: event.target.value })}
      />
      <Select
        aria-label="Outcome"
        choices={stateChoices}
        value={state}
        onChange={(event) => changeQuery({ state: event.target.value })}
      />
    </Row>
  );
  return (
    <Card
      title="Delivery log"
      about={`Newest first, for ${notificationLimits.logDays} days.`}
      action={channels.length > 0 && filters}
    >
      <Fetched answer={answer}>
        {(pages) => (
          <Table
            label="Deliveries"
            items={pages.flatMap(({ items }) => items)}
            keyOf={byId}
            columns={columnsFor(channels)}
            empty={
              channelId || state
                ? "No message matches these filters."
                : "Nothing has been sent yet. A channel's test is listed here too."
            }
          />
        )}
      </Fetched>
      <ShowMore loadMore={answer.loadMore} label="Show older messages" />
    </Card>
  );
}
