import type { NewSilence } from "@warpwatch/model";
import { BellOff } from "lucide-react";
import type { ReactNode } from "react";
import { ApiError } from "../lib/api";
import { parseLabels } from "../lib/labels";
import { useOutlines } from "../live/hooks";
import { Button, type Choice } from "../ui/controls";
import { Dialog } from "../ui/dialog";
import { Form, SelectField, type Typed } from "../ui/form";
import { SelectorField } from "../ui/selector";
import { DurationField, ReasonField } from "./fields";
import { decide, useCheckChoices } from "./hooks";

/** What the form starts with. */
interface Scope {
  hostId?: string | null;
  hostName?: string | null;
  check?: string;
}

function silenceOf(typed: Typed): NewSilence {
  const scope = { hostId: typed("hostId") || null, check: typed("check") || null };
  const labels = parseLabels(typed("labels"));
  if (!scope.hostId && !scope.check && Object.keys(labels).length === 0) {
    throw new ApiError("Choose a host, a check or labels. A silence cannot cover every alert.");
  }
  return { ...scope, labels, durationSeconds: Number(typed("durationSeconds")), reason: typed("reason") };
}

function SilenceForm({ hostId, hostName, check = "", close }: Scope & { close(): void }): ReactNode {
  const others = useOutlines().filter(({ id }) => id !== hostId);
  const hosts = [...(hostId ? [{ id: hostId, name: hostName ?? hostId }] : []), ...others];
  return (
    <Form action="Silence" onSubmit={(typed) => decide("POST", "/silences", silenceOf(typed)).then(close)}>
      <ReasonField />
      <DurationField />
      <SelectField name="check" label="Check" choices={useCheckChoices(check)} defaultValue={check} />
      <SelectField
        name="hostId"
        label="Host"
        choices={[["", "Any host"], ...hosts.map(({ id, name }): Choice => [id, name])]}
        defaultValue={hostId ?? ""}
      />
      <SelectorField />
    </Form>
  );
}

export function SilenceDialog(scope: Scope): ReactNode {
  return (
    <Dialog
      title="Silence alerts"
      about="Alerts that match all of these are still listed, but nobody is told of them and no badge counts them."
      trigger={
        <Button>
          <BellOff /> Silence
        </Button>
      }
    >
      {(close) => <SilenceForm {...scope} close={close} />}
    </Dialog>
  );
}
