import type { CreatedEnrolmentToken } from "@warpwatch/model";
import { Plus } from "lucide-react";
import { Dialog } from "radix-ui";
import { createContext, type ReactNode, use, useCallback, useRef, useState } from "react";
import { mutate } from "swr";
import { useAllowed } from "../access/visitor";
import { send } from "../lib/api";
import { parseLabels } from "../lib/labels";
import { Button } from "../ui/controls";
import { DialogWindow } from "../ui/dialog";
import { Form, LabelsField, type Typed } from "../ui/form";
import type { Parent } from "../ui/layout";
import { Arrivals, InstallCommand } from "./install-command";

const AddHostContext = createContext<(() => void) | null>(null);

/** Opens the dialog. Null when the visitor may not add hosts. */
export const useAddHost = (): (() => void) | null => use(AddHostContext);

function Steps({ close }: { close(): void }): ReactNode {
  const [token, setToken] = useState<CreatedEnrolmentToken | null>(null);

  async function createToken(typed: Typed): Promise<void> {
    setToken(await send("POST", "/enrolment-tokens", { labels: parseLabels(typed("labels")) }));
    mutate("/enrolment-tokens");
  }

  return token ? (
    <>
      <InstallCommand token={token} />
      <Arrivals tokenId={token.id} onLeave={close} />
    </>
  ) : (
    <Form action="Create the command" onSubmit={createToken}>
      <LabelsField label="Labels (optional)" />
    </Form>
  );
}

/** Holds the dialog above the pages, so that it stays open when the first host replaces the empty fleet. */
export function AddHostProvider({ children }: Parent): ReactNode {
  const [open, setOpen] = useState(false);
  const opener = useRef<Element | null>(null);
  const show = useCallback(() => {
    opener.current = document.activeElement;
    setOpen(true);
  }, []);
  return (
    <AddHostContext value={useAllowed("operator") ? show : null}>
      {children}
      <Dialog.Root open={open} onOpenChange={setOpen}>
        <DialogWindow
          title="Add a host"
          about="One command installs the agent on a Linux machine. It needs no Node.js, compiler or internet there, only a way to this hub."
          onCloseAutoFocus={() => opener.current instanceof HTMLElement && opener.current.focus()}
        >
          <Steps close={() => setOpen(false)} />
        </DialogWindow>
      </Dialog.Root>
    </AddHostContext>
  );
}

export function AddHostButton({ kind }: { kind?: "primary" }): ReactNode {
  const addHost = useAddHost();
  return (
    addHost && (
      <Button kind={kind} onClick={addHost}>
        <Plus /> Add host
      </Button>
    )
  );
}
