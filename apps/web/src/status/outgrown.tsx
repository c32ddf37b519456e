import type { Capacity } from "@warpwatch/model";
import { usePathname } from "next/navigation";
import type { ReactNode } from "react";
import useSWR from "swr";
import { useAllowed } from "../access/visitor";
import { get } from "../lib/api";
import { counted, formatNumber } from "../lib/format";
import { STATUS_PATH } from "../lib/paths";
import { TextLink } from "../ui/controls";
import { Copyable } from "../ui/copyable";
import { Card } from "../ui/layout";
import { Notice } from "../ui/status";
import styles from "./status.module.css";

const REFRESH = { refreshInterval: 300_000 };

const SERVER = "postgresql://warpwatch:PASSWORD@localhost/warpwatch";

function describe({ gpus, maxGpus }: Capacity): string {
  return `The fleet has ${counted(gpus, "GPU")}, and the embedded database carries ${formatNumber(maxGpus ?? 0)}. It serves one query at a time, and each backup copies all of it.`;
}

/** On every other page, for those who can do something about it. */
export function OutgrownNotice(): ReactNode {
  const isAdmin = useAllowed("admin");
  const isToldThere = usePathname() === STATUS_PATH;
  const capacity = useSWR<Capacity>(isAdmin && !isToldThere ? "/status/capacity" : null, get, REFRESH).data;
  if (!capacity?.outgrown) return null;
  return (
    <Notice tone="warning">
      {describe(capacity)} <TextLink href={STATUS_PATH}>Move to PostgreSQL</TextLink>
    </Notice>
  );
}

export function OutgrownCard({ capacity }: { capacity: Capacity }): ReactNode {
  return (
    <Card title="Move to PostgreSQL">
      <Notice tone="warning">{describe(capacity)}</Notice>
      <ol className={styles.steps}>
        <li>
          On the hub's machine, make a backup. Add <code>--data</code> if the hub runs with it.
          <Copyable text="warpwatch backup fleet.backup" />
        </li>
        <li>
          Stop the hub, and restore the backup into an empty PostgreSQL database.
          <Copyable text={`DATABASE_URL=${SERVER} warpwatch restore fleet.backup`} />
        </li>
        <li>
          Start the hub with the same <code>DATABASE_URL</code>. The agents send what came after the backup.
        </li>
      </ol>
    </Card>
  );
}
