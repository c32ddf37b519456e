import Link from "next/link";
import { memo, type ReactNode } from "react";
import { Badge } from "../alerts/badge";
import { formatValue } from "../lib/format";
import { labelPairs } from "../lib/labels";
import { hostPath } from "../lib/paths";
import { formatDuration } from "../lib/time";
import { SimulatedTag, Status } from "../ui/status";
import { formatLoad, LOAD_MEANS } from "../verdicts/words";
import { Cell } from "./cell";
import styles from "./fleet.module.css";
import { failingSources, gravityOf, type HostView, modelsOf } from "./model";

function Condition({ host }: { host: HostView }): ReactNode {
  if (host.maintenance) return <Status tone="plain">{host.stale ? "maintenance, offline" : "maintenance"}</Status>;
  if (host.stale) {
    const word = host.state === "offline" ? "offline" : "silent";
    return <Status tone="warning">{host.age === null ? word : `${word} ${formatDuration(host.age)}`}</Status>;
  }
  const [failing] = failingSources(host);
  if (failing) return <Status tone="warning">{`${failing.name} ${failing.state}`}</Status>;
  return host.cpuPercent !== null && `CPU ${formatValue("percent", Math.round(host.cpuPercent))}`;
}

/** Memoised, since the list renders again at each step of a scroll. */
export const HostRow = memo(function HostRow({ host }: { host: HostView }): ReactNode {
  const facts = [modelsOf(host.gpus), ...labelPairs(host.labels)];
  return (
    <article className={styles.host} aria-label={host.name}>
      <div className={styles.about}>
        <div>
          <Link href={hostPath(host.id)} prefetch={false} className={styles.name} title={host.name}>
            {host.name}
          </Link>
          {host.alerts && gravityOf(host.alerts) && (
            <Link href={`${hostPath(host.id)}?tab=health`} prefetch={false}>
              <Badge badge={host.alerts} />
            </Link>
          )}
          {host.simulated && <SimulatedTag />}
          <span className={styles.aside}>
            <Condition host={host} />
          </span>
        </div>
        <div>
          <span className={styles.clipped} title={facts.join("\n")}>
            {facts.join(" · ")}
          </span>
        </div>
        {host.load && (
          <div>
            <span className={styles.clipped} title={LOAD_MEANS}>
              GPU load {formatLoad(host.load)}
            </span>
          </div>
        )}
      </div>
      {host.gpus.length === 0 ? (
        <p className={styles.noGpus}>{host.troubles.find(({ detail }) => detail)?.detail ?? "No GPUs found."}</p>
      ) : (
        <div className={styles.cells}>
          {host.gpus.map((gpu) => (
            <Cell key={gpu.id} gpu={gpu} />
          ))}
        </div>
      )}
    </article>
  );
});
