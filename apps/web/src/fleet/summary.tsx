import type { ReactNode } from "react";
import { counted, formatMemory, formatNumber, formatValue, shortModel } from "../lib/format";
import { changeQuery, type QueryChange } from "../lib/use-query";
import { type Parent, Reported } from "../ui/layout";
import { Status } from "../ui/status";
import { Term } from "../ui/term";
import styles from "./summary.module.css";
import { NO_FILTERS } from "./toolbar";
import type { Totals } from "./totals";

const MOST_MODELS = 3;
const MOST_USERS = 6;

interface TileProps extends Parent {
  name: string;
  means: string;
  figure: ReactNode;
  beside?: string;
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

function Health({ totals }: { totals: Totals }): ReactNode {
  const kinds = [
    { name: "GPUs lost or hung", count: totals.byUse.fault, state: "fault", tone: "fault" },
    { name: "Hosts offline or silent", count: totals.staleHosts, state: "offline", tone: "warning" },
    { name: "Source failures", count: totals.hostsWithFailingSources, state: "failing", tone: "warning" },
  ] as const;
  const problems = kinds.reduce((sum, { count }) => sum + count, 0);
  const tone = kinds.find(({ count }) => count > 0)?.tone ?? "good";
  return (
    <Tile
      name="Health"
      means="Whether every host reports, and every GPU and source of data answers."
      figure={<Status tone={tone}>{problems === 0 ? "All well" : counted(problems, "problem")}</Status>}
    >
      {kinds.map(({ name, count, state }) => (
        <Line key={state} name={name} shows={{ state }}>
          {formatNumber(count)}
        </Line>
      ))}
    </Tile>
  );
}

export function Summary({ totals }: { totals: Totals }): ReactNode {
  const { byUse, byUser, freeByModel } = totals;
  const models = freeByModel.length > MOST_MODELS ? freeByModel.slice(0, MOST_MODELS - 1) : freeByModel;
  const otherFree = byUse.free - models.reduce((sum, [, count]) => sum + count, 0);
  return (
    <div className={styles.tiles}>
      <Health totals={totals} />
      <Tile
        name="Load"
        means="The mean utilisation of the GPUs that report it now. A held GPU is idle, but a program or its memory is on it."
        figure={formatValue("percent", totals.utilizationPercent)}
        beside={`${formatNumber(byUse.busy)} busy`}
      >
        <Line name="Held but idle" shows={{ state: "held" }}>
          {formatNumber(byUse.held)}
        </Line>
        <Line name="Memory">{formatMemory(totals.memoryUsedBytes, totals.memoryTotalBytes)}</Line>
        <Line name="Power">{formatValue("watts", totals.powerWatts)}</Line>
      </Tile>
      <Tile
        name="Free"
        means="Idle now, with no process and next to no memory in use. A GPU that does not report its load is never counted as free."
        figure={formatNumber(byUse.free)}
        beside={`of ${counted(totals.gpus, "GPU")}`}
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
