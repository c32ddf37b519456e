import { defaultBurnSeconds, probeCatalogue, probeNames, suiteNames, suiteProbes } from "@warpwatch/model";
import { Plus } from "lucide-react";
import type { ChangeEvent, ReactNode } from "react";
import { labelPairs } from "../lib/labels";
import { useOutlines } from "../live/hooks";
import type { Choice } from "../ui/controls";
import { CheckField, SelectField, TextAreaField, TextField } from "../ui/form";
import { Muted, type Parent, Row } from "../ui/layout";
import { Dropdown, type Pick, PickList } from "../ui/picker";
import { burns, type Draft, isSchedule, listOf, type When } from "./draft";
import styles from "./runs.module.css";
import { probeTitle, suiteTitles } from "./words";

export interface Editing {
  draft: Draft;
  change(change: Partial<Draft>): void;
}

type TextKey = Exclude<keyof Draft, "probes" | "share" | "allowHeavy">;

interface Bound {
  name: string;
  value: string;
  onChange(event: ChangeEvent<{ value: string }>): void;
}

const bind = ({ draft, change }: Editing, key: TextKey): Bound => ({
  name: key,
  value: draft[key],
  onChange: ({ target }) => change({ [key]: target.value }),
});

function Group({ title, children }: Parent & { title: string }): ReactNode {
  return (
    <fieldset className={styles.group}>
      <legend>{title}</legend>
      {children}
    </fieldset>
  );
}

const backends: Choice[] = [
  ["", "The best for each GPU"],
  ["cuda", "CUDA"],
  ["opencl", "OpenCL"],
];

export function WorkFields(editing: Editing): ReactNode {
  const { draft, change } = editing;
  const { probes, suite } = draft;
  return (
    <Group title="What">
      <div className={styles.pair}>
        <SelectField
          {...bind(editing, "suite")}
          label="Suite"
          choices={suiteNames.map((name) => [name, suiteTitles[name]])}
        />
        <SelectField {...bind(editing, "backend")} label="Backend" choices={backends} />
      </div>
      <Muted>
        {probes.length > 0
          ? "Only the ticked probes run. The suite sets their sizes."
          : `It runs ${suiteProbes[suite].map(probeTitle).join(", ")}. To choose for yourself, tick probes.`}
      </Muted>
      <div className={styles.checks}>
        {probeNames.map((name) => (
          <span key={name} title={probeCatalogue[name].description}>
            <CheckField
              label={probeTitle(name)}
              checked={probes.includes(name)}
              onChange={({ target }) =>
                change({
                  probes: probeNames.filter((each) => (each === name ? target.checked : probes.includes(each))),
                })
              }
            />
          </span>
        ))}
      </div>
      {burns(draft) && (
        <TextField
          {...bind(editing, "durationSeconds")}
          label="Burn for, in seconds"
          type="number"
          required={false}
          placeholder={String(defaultBurnSeconds[suite])}
        />
      )}
    </Group>
  );
}

function FleetPicks({ draft, change }: Editing): ReactNode {
  const hosts = useOutlines();
  function picksOf(group: string, key: TextKey, names: string[], separator: string): Pick[] {
    const chosen = listOf(draft[key]) ?? [];
    return [...new Set(names)].sort().map((name) => {
      const next = chosen.includes(name) ? chosen.filter((each) => each !== name) : [...chosen, name];
      const run = (): void => change({ [key]: next.join(separator) });
      return { id: `${group} ${name}`, group, name, chosen: chosen.includes(name), run };
    });
  }
  const names = hosts.map(({ name }) => name);
  const models = hosts.flatMap(({ gpus }) => gpus.map(({ name }) => name));
  const labels = hosts.flatMap((host) => labelPairs(host.labels));
  const picks = [
    ...picksOf("Hosts", "hosts", names, ", "),
    ...picksOf("GPU models", "models", models, ", "),
    ...picksOf("Labels", "labels", labels, "\n"),
  ];
  return <PickList label="Find a host, model or label" picks={picks} />;
}

export function TargetFields(editing: Editing): ReactNode {
  return (
    <Group title="Where">
      <Row>
        <Dropdown icon={<Plus />} label="Choose">
          {() => <FleetPicks {...editing} />}
        </Dropdown>
        <Muted>All that you fill in must hold. Nothing means every host.</Muted>
      </Row>
      <TextField {...bind(editing, "hosts")} label="Hosts" hint="Names, with commas between." required={false} />
      <div className={styles.pair}>
        <TextField {...bind(editing, "models")} label="GPU models" hint="Such as H100, RTX 4090." required={false} />
        <TextAreaField {...bind(editing, "labels")} label="Labels" hint="One key=value a line." rows={2} />
      </div>
      <TextField {...bind(editing, "gpuIds")} label="Only these GPUs" hint="By id." required={false} />
    </Group>
  );
}

const timings: Choice<When>[] = [
  ["now", "Now"],
  ["later", "At a time"],
  ["cron", "On a schedule"],
  ["join", "After a host joins"],
  ["driver-change", "After a host's driver changes"],
];

export function TimingFields({ onlySchedules, ...editing }: Editing & { onlySchedules: boolean }): ReactNode {
  const { when, timeZone } = editing.draft;
  const zones = [...new Set([timeZone, "UTC", ...Intl.supportedValuesOf("timeZone")])].sort();
  const choices = timings.filter(([each]) => !onlySchedules || isSchedule(each));
  return (
    <Group title="When">
      <div className={styles.pair}>
        <SelectField {...bind(editing, "when")} label="Start" choices={choices} />
        {when === "later" && (
          <TextField {...bind(editing, "startAt")} label="Time" hint="In your own time zone." type="datetime-local" />
        )}
        {isSchedule(when) && <TextField {...bind(editing, "name")} label="Schedule's name" />}
        {when === "cron" && (
          <>
            <TextField {...bind(editing, "cron")} label="Cron pattern" hint="Minute, hour, day, month and weekday." />
            <SelectField {...bind(editing, "timeZone")} label="Time zone" choices={zones.map((zone) => [zone, zone])} />
          </>
        )}
      </div>
    </Group>
  );
}

export function LimitFields(editing: Editing): ReactNode {
  const { draft, change } = editing;
  const optional = { type: "number", required: false, placeholder: "automatic" };
  return (
    <Group title="Limits">
      <div className={styles.pair}>
        <TextField {...bind(editing, "maxHosts")} {...optional} label="Hosts at once" />
        <TextField
          {...bind(editing, "deadlineMinutes")}
          {...optional}
          name="deadlineSeconds"
          step="any"
          label="Deadline, in minutes"
          hint="How long a busy or offline host is waited for."
        />
      </div>
      <Muted>A probe waits for an idle GPU, and gives it up as soon as a job appears.</Muted>
      <CheckField
        label="Share GPUs that are in use. It slows their jobs, and the results are not judged."
        checked={draft.share}
        onChange={({ target }) => change({ share: target.checked })}
      />
      <CheckField
        label="Allow a burn and a full memtest on hosts that are not in maintenance."
        checked={draft.allowHeavy}
        onChange={({ target }) => change({ allowHeavy: target.checked })}
      />
    </Group>
  );
}
