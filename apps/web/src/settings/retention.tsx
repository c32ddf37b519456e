import type { Retention, Settings } from "@warpwatch/model";
import type { ReactNode } from "react";
import useSWR from "swr";
import { useAllowed } from "../access/visitor";
import { type ApiError, get, send } from "../lib/api";
import { counted } from "../lib/format";
import { STATUS_PATH } from "../lib/paths";
import { TextLink } from "../ui/controls";
import { Facts } from "../ui/facts";
import { Fetched } from "../ui/fetched";
import { Form, TextField, type Typed } from "../ui/form";
import { Card } from "../ui/layout";

const tiers: { name: keyof Retention; label: string }[] = [
  { name: "secondsDays", label: "Every second" },
  { name: "minutesDays", label: "Summaries by the minute" },
  { name: "hoursDays", label: "Summaries by the hour" },
];

function RetentionForm({ settings, onSaved }: { settings: Settings; onSaved(): unknown }): ReactNode {
  async function save(typed: Typed): Promise<void> {
    await send("PUT", "/settings/retention", Object.fromEntries(tiers.map(({ name }) => [name, Number(typed(name))])));
    onSaved();
  }
  return (
    <Form action="Save" done="Saved" onSubmit={save}>
      {tiers.map(({ name, label }) => {
        const fixed = settings.retentionFixed.includes(name);
        return (
          <TextField
            key={name}
            name={name}
            label={`${label}, in days`}
            hint={fixed ? "Fixed by a flag of warpwatch serve." : undefined}
            type="number"
            readOnly={fixed}
            defaultValue={settings.retention[name]}
          />
        );
      })}
    </Form>
  );
}

export function RetentionSettings(): ReactNode {
  const answer = useSWR<Settings, ApiError>("/settings", get);
  const mayChange = useAllowed("admin");
  return (
    <Fetched answer={answer}>
      {(settings) => (
        <Card
          title="Retention"
          about="How long history is kept at each level of detail. Shortening one erases what is older, for good."
          action={<TextLink href={STATUS_PATH}>Disk use</TextLink>}
        >
          {mayChange ? (
            <RetentionForm settings={settings} onSaved={answer.mutate} />
          ) : (
            <Facts facts={tiers.map(({ name, label }) => [label, counted(settings.retention[name], "day")])} />
          )}
        </Card>
      )}
    </Fetched>
  );
}
