import type { CreatedEnrolmentToken, EnrolmentToken } from "@warpwatch/model";
import { type ReactNode, useState } from "react";
import { InstallCommand } from "../enrol/install-command";
import { send } from "../lib/api";
import { parseLabels } from "../lib/labels";
import { DAY } from "../lib/time";
import { Button } from "../ui/controls";
import { Copyable } from "../ui/copyable";
import { Confirm, Dialog } from "../ui/dialog";
import { Fetched } from "../ui/fetched";
import { Form, LabelsField, TextField, type Typed } from "../ui/form";
import { Card, Row } from "../ui/layout";
import { LabelTags } from "../ui/status";
import { Table } from "../ui/table";
import { byId, Expiry, LifetimeField, numberOrNull, useList, when } from "./shared";

function NewToken({ onCreated }: { onCreated(): unknown }): ReactNode {
  const [created, setCreated] = useState<CreatedEnrolmentToken | null>(null);
  async function create(typed: Typed): Promise<void> {
    const limits = { expiresInSeconds: Number(typed("expiresInSeconds")), maxUses: numberOrNull(typed("maxUses")) };
    setCreated(await send("POST", "/enrolment-tokens", { labels: parseLabels(typed("labels")), ...limits }));
    onCreated();
  }
  return created ? (
    <>
      <Copyable text={created.token} />
      <InstallCommand token={created} />
    </>
  ) : (
    <Form action="Create token" onSubmit={create}>
      <LabelsField label="Labels for its hosts (optional)" />
      <LifetimeField defaultSeconds={DAY} />
      <TextField
        name="maxUses"
        label="Most hosts"
        hint="Leave it empty for any number."
        type="number"
        required={false}
      />
    </Form>
  );
}

export function EnrolmentTokens(): ReactNode {
  const tokens = useList<EnrolmentToken>("/enrolment-tokens");
  const add = (
    <Dialog
      title="New enrolment token"
      about="It is shown only once."
      trigger={<Button kind="primary">New token</Button>}
    >
      {() => <NewToken onCreated={tokens.mutate} />}
    </Dialog>
  );
  const revoke = ({ id }: EnrolmentToken): ReactNode => (
    <Confirm
      action="Revoke"
      title="Revoke this token?"
      about="No more hosts can join with it. Those that have joined stay."
      onConfirm={() => send("DELETE", `/enrolment-tokens/${id}`).then(() => tokens.mutate())}
    />
  );
  return (
    <Card
      title="Enrolment tokens"
      about="A host trades one for a secret of its own when it first connects."
      action={add}
    >
      <Fetched answer={tokens}>
        {(items) => (
          <Table
            label="Enrolment tokens"
            items={items}
            keyOf={byId}
            empty="No tokens. Adding a host on the fleet page creates one."
            columns={[
              { name: "Created", cell: ({ createdAt }) => when(createdAt) },
              { name: "By", cell: ({ createdBy }) => createdBy },
              {
                name: "Labels",
                fit: "wrap",
                cell: ({ labels }) => (
                  <Row>
                    <LabelTags labels={labels} />
                  </Row>
                ),
              },
              { name: "Hosts", cell: ({ uses, maxUses }) => (maxUses === null ? uses : `${uses} of ${maxUses}`) },
              { name: "Expires", cell: ({ expiresAt }) => <Expiry time={expiresAt} /> },
              { name: "Actions", heading: null, cell: revoke },
            ]}
          />
        )}
      </Fetched>
    </Card>
  );
}
