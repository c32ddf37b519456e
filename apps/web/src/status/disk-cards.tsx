import type { DiskUse, HubStatus, TierUse } from "@warpwatch/model";
import type { ReactNode } from "react";
import { counted, formatNumber, formatValue } from "../lib/format";
import { DAY, formatAge, formatDate, formatDuration, secondsOf } from "../lib/time";
import { TextLink } from "../ui/controls";
import { type Fact, Facts } from "../ui/facts";
import { Card, Muted } from "../ui/layout";
import { Status } from "../ui/status";
import { type Column, Table } from "../ui/table";
import { Term } from "../ui/term";

const TOO_EARLY = <Muted>too early</Muted>;
const NONE = <Muted>–</Muted>;
/** A daily backup that is older than this has missed its turn. */
const OLD_BACKUP_SECONDS = 2 * DAY;

const forecastBytes = (bytes: number | null): ReactNode => (bytes === null ? TOO_EARLY : formatValue("bytes", bytes));

const tierNames: Record<TierUse["tier"], ReactNode> = {
  seconds: "Seconds",
  minutes: "Minutes",
  hours: "Hours",
  other: <Term means="Everything but samples: events, jobs, results, alerts and settings.">Other</Term>,
};

const GROWTH_MEANS = "Measured over the last day. It takes three hours of readings to tell.";
const LEVEL_MEANS = "The most that it will hold at this growth, once retention removes as much as arrives.";

const columns: Column<TierUse>[] = [
  { name: "Tier", cell: ({ tier }) => tierNames[tier] },
  { name: "Size", fit: "end", cell: ({ bytes }) => formatValue("bytes", bytes) },
  {
    name: "Growth a day",
    heading: <Term means={GROWTH_MEANS}>Growth a day</Term>,
    fit: "end",
    cell: ({ growthBytesPerDay }) => forecastBytes(growthBytesPerDay),
  },
  { name: "Kept", fit: "end", cell: ({ keptDays }) => (keptDays === null ? NONE : counted(keptDays, "day")) },
  {
    name: "Levels off at",
    heading: <Term means={LEVEL_MEANS}>Levels off at</Term>,
    fit: "end",
    cell: ({ keptDays, levelBytes }) => (keptDays === null ? NONE : forecastBytes(levelBytes)),
  },
];

function fullOn({ willFill, fullAt }: DiskUse, now: number): ReactNode {
  if (fullAt === null) return willFill === null ? TOO_EARLY : <Status tone="good">never, at this growth</Status>;
  const at = secondsOf(fullAt);
  return <Status tone="warning">{`${formatDate(at)}, in ${formatDuration(at - now)}`}</Status>;
}

function backupOf({ backup: { latest, problem }, at }: HubStatus): ReactNode {
  const age = latest && secondsOf(at) - secondsOf(latest.at);
  const words = latest && age !== null ? `${formatAge(age)}, ${formatValue("bytes", latest.bytes)}` : "none";
  if (problem) return <Status tone="fault">{`${words}. The last attempt failed: ${problem}`}</Status>;
  return age !== null && age > OLD_BACKUP_SECONDS ? <Status tone="warning">{words}</Status> : words;
}

function databaseFacts(status: HubStatus): Fact[] {
  const { gpus, maxGpus, outgrown } = status.capacity;
  if (maxGpus === null) {
    return [
      ["Kind", `PostgreSQL, with ${counted(gpus, "GPU")}`],
      ["Free space", <Muted key="free">only the database's own machine can tell</Muted>],
      ["Daily backup", <Muted key="backup">kept only for the embedded database; schedule warpwatch backup</Muted>],
    ];
  }
  const load = `embedded, with ${formatNumber(gpus)} of the ${counted(maxGpus, "GPU")} that it carries`;
  const kind = outgrown ? <Status tone="warning">{load}</Status> : load;
  return [
    ["Kind", kind],
    ["Free space", formatValue("bytes", status.disk.freeBytes)],
    [
      "Disk full",
      fullOn(status.disk, secondsOf(status.at)),
      "When growing history would take the space that is free now. Backups and other programs' files are not forecast.",
    ],
    ["Daily backup", backupOf(status)],
  ];
}

export function DiskCards({ status }: { status: HubStatus }): ReactNode {
  const { disk } = status;
  return (
    <>
      <Card title="Database">
        <Facts
          facts={[
            ["Size", formatValue("bytes", disk.bytes), "Its tables and indexes."],
            ["Growth a day", forecastBytes(disk.growthBytesPerDay), GROWTH_MEANS],
            ["Levels off at", forecastBytes(disk.levelBytes), LEVEL_MEANS],
            ...databaseFacts(status),
          ]}
        />
      </Card>
      <Card title="Disk use by tier" action={<TextLink href="/settings/retention">Retention</TextLink>}>
        <Table label="Disk use" columns={columns} items={disk.tiers} keyOf={({ tier }) => tier} />
      </Card>
    </>
  );
}
