import { type Host, type MetricName, metricByName } from "@warpwatch/model";
import Link from "next/link";
import { Fragment, type ReactNode } from "react";
import { formatMemory, formatValue, shareOf } from "../lib/format";
import { formatAge, isStale, secondsOf } from "../lib/time";
import { useNow } from "../live/hooks";
import { type Parent, Reported, Row } from "../ui/layout";
import { Meter, Status } from "../ui/status";
import { MetricTerm } from "../ui/term";
import styles from "./heading.module.css";

interface HeadingProps extends Parent {
  title: string;
  /** The pages between the fleet and this one. */
  trail?: [name: string, path: string][];
  actions?: ReactNode;
}

export function Heading({ title, trail = [], actions, children }: HeadingProps): ReactNode {
  return (
    <div className={styles.heading}>
      <div>
        <nav className={styles.trail} aria-label="Breadcrumbs">
          {[["Fleet", "/"] as const, ...trail].map(([name, path]) => (
            <Fragment key={path}>
              <Link href={path}>{name}</Link>
              {" / "}
            </Fragment>
          ))}
        </nav>
        <Row>
          <h1>{title}</h1>
          {children}
        </Row>
      </div>
      {actions}
    </div>
  );
}

export function isOld(hostState: Host["state"], sampledAt: string | null, now: number): boolean {
  return isStale(hostState, sampledAt === null ? null : secondsOf(sampledAt), now);
}

/** Whether values are current, and if not, how old they are. */
export function Freshness({ state, sampledAt }: Pick<Host, "state" | "sampledAt">): ReactNode {
  const now = useNow();
  if (!isOld(state, sampledAt, now)) return <Status tone="good">online</Status>;
  const age = sampledAt === null ? "" : `, last sample ${formatAge(now - secondsOf(sampledAt))}`;
  return <Status tone="warning">{`${state === "offline" ? "offline" : "silent"}${age}`}</Status>;
}

export function Figures({ stale, children }: Parent & { stale: boolean }): ReactNode {
  return (
    <section aria-label={stale ? "Last values" : "Current values"}>
      <dl className={styles.figures} data-stale={stale}>
        {children}
      </dl>
    </section>
  );
}

export function WordsFigure({ metric, children }: Parent & { metric: MetricName }): ReactNode {
  return (
    <div>
      <dt>
        <MetricTerm name={metric} />
      </dt>
      <dd data-words>
        <Reported>{children}</Reported>
      </dd>
    </div>
  );
}

interface FigureProps {
  metric: MetricName;
  value: number | null;
  /** The capacity or limit that the value is a share of. */
  outOf?: number | null;
}

export function Figure({ metric, value, outOf = null }: FigureProps): ReactNode {
  if (value === null) return <WordsFigure metric={metric}>{null}</WordsFigure>;
  const { unit } = metricByName[metric];
  const limit = outOf === null ? "" : ` / ${formatValue(unit, outOf)}`;
  return (
    <div>
      <dt>
        <MetricTerm name={metric} />
      </dt>
      <dd>
        {unit === "bytes" ? formatMemory(value, outOf) : formatValue(unit, value) + limit}
        <Meter share={shareOf(value, unit === "percent" ? 100 : outOf)} />
      </dd>
    </div>
  );
}
