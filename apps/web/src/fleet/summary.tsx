import type { ReactNode } from "react";
import { useFleetBadge } from "../alerts/badge";
import { counted, formatMemory, formatNumber, formatValue, shortModel } from "../lib/format";
import { changeQuery, type QueryChange } from "../lib/use-query";
import { useLive } from "../live/hooks";
import { TextLink } from "../ui/controls";
import { type Parent, Reported } from "../ui/layout";
import { Status } from "../ui/status";
import { Term } from "../ui/term";
import { formatLoad, LOAD_MEANS } from "../verdicts/words";
import styles from "./summary.module.css";
import { NO_FILTERS } from "./toolbar";
import type { Totals } from "./totals";

const MOST_MODELS = 3;
const MOST_USERS = 6;

interface TileProps extends Parent {
  name: string;
  means: string;
  figure: ReactNode;
  beside?: ReactNode;
}

function Tile({ name, means, figure, beside, children }: TileProps): ReactNode {
  return (
    <section className={styles.tile} aria-label={name}>
      <h2>
        <Term means={means}>{name}</Term>
      </h2>
      <div className={styles.figure}>
        <strong>
          <Reported>{figure}</Reported>
        </strong>
        {beside}
      </div>
      {children}
    </section>
  );
}

/** With `shows`, a click filters the fleet to what the line counts. */
function Line({ name, shows, children }: Parent & { name: string; shows?: QueryChange }): ReactNode {
  const content = (
    <>
      <span>{name}</span> <span>{children}</span>
    </>
  );
  if (!shows) return <div className={styles.line}>{content}</div>;
  return (
    <button type="button" className={styles.line} onClick={() => changeQuery({ ...NO_FILTERS, ...shows })}>
      {content}
    </button>
  );
}

const problems = [
  { name: "Critical", state: "critical" },
  { name: "With warnings", state: "warning" },
  { name: "Offline or silent", state: "offline" },
] as const;

function Health({ totals: { hostsByProblem } }: { totals: Totals }): ReactNode {
  const badge = useFleetBadge();
  const hosts = problems.reduce((sum, { state }) => sum + hostsByProblem[state], 0);
  const isCritical = hostsByProblem.critical > 0 || badge?.severity === "critical";
  const alerts = badge && <TextLink href="/alerts">{counted(badge.count, "alert")}</TextLink>;
  // An alert about the hub itself belongs to no host.
  const figure = hosts > 0 ? counted(hosts, "host") : alerts;
  return (
    <Tile
      name="Health"
      means="The hosts that need attention, each counted once: for an alert that is firing and not muted, a lost GPU, a failing source, or not reporting. Hosts in maintenance are left out."
      figure={
        figure ? (
          <Status tone={isCritical ? "fault" : "warning"}>{figure}</Status>
        ) : (
          <Status tone="good">All well</Status>
        )
      }
      beside={hosts > 0 && <span>to look at{alerts && <> · {alerts}</>}</span>}
    >
      {problems.map(({ name, state }) => (
        <Line key={state} name={name} shows={{ state }}>
          {formatNumber(hostsByProblem[state])}
        </Line>
      ))}
    </Tile>
  );
}

export function Summary({ totals }: { totals: Totals }): ReactNode {
  const { byUse, byUser, freeByModel } = totals;
  const load = useLive(({ loadAverages }) => loadAverages ?? null);
  const models = freeByModel.length > MOST_MODELS ? freeByModel.slice(0, MOST_MODELS - 1) : freeByModel;
  const otherFree = byUse.free - models.reduce((sum, [, count]) => sum + count, 0);
  return (
    <div className={styles.tiles}>
      <Health totals={totals} />
      <Tile
        name="Load"
        means={`The mean utilisation of the GPUs that report it now. Under it, the load averages: ${LOAD_MEANS}`}
        figure={formatValue("percent", totals.utilizationPercent)}
        beside={`${formatNumber(byUse.busy)} working`}
      >
        <Line name="1, 5, 15 min">{formatLoad(load)}</Line>
        <Line name="Starved" shows={{ state: "starved" }}>
          {formatNumber(totals.starved)}
        </Line>
        <Line name="Held but idle" shows={{ state: "held" }}>
          {formatNumber(byUse.held)}
        </Line>
        <Line name="Memory">{formatMemory(totals.memoryUsedBytes, totals.memoryTotalBytes)}</Line>
        <Line name="Power">{formatValue("watts", totals.powerWatts)}</Line>
      </Tile>
      <Tile
        name="Free"
        means="The GPUs whose verdict is free: no job is on them, though a desktop may be. One whose readings do not tell is never counted."
        figure={formatNumber(byUse.free)}
        beside={
          <>
            of {counted(totals.gpus, "GPU")} · <TextLink href="/free">Find one</TextLink>
          </>
        }
      >
        {models.map(([model, count]) => (
          <Line key={model} name={shortModel(model)} shows={{ state: "free", model }}>
            {formatNumber(count)}
          </Line>
        ))}
        {otherFree > 0 && (
          <Line name={`${freeByModel.length - models.length} other models`} shows={{ state: "free", group: "model" }}>
            {formatNumber(otherFree)}
          </Line>
        )}
      </Tile>
      <Tile
        name="Users"
        means="Who has processes on GPUs now, and on how many. Users that an agent may not see are left out."
        figure={formatNumber(byUser.length)}
        beside={`on ${counted(totals.gpusWithUsers, "GPU")}`}
      >
        <div className={styles.pairs}>
          {byUser.slice(0, MOST_USERS).map(([user, count]) => (
            <Line key={user} name={user} shows={{ user }}>
              {formatNumber(count)}
            </Line>
          ))}
        </div>
      </Tile>
    </div>
  );
}
