import { X } from "lucide-react";
import { Dialog as Radix } from "radix-ui";
import { type ReactNode, useState } from "react";
import { Button, IconButton } from "./controls";
import { Form } from "./form";
import styles from "./overlay.module.css";

interface DialogProps {
  title: string;
  about: string;
  /** The button that opens it. */
  trigger: ReactNode;
  /** Mounted afresh each time the dialog opens. */
  children(close: () => void): ReactNode;
}

export function Dialog({ title, about, trigger, children }: DialogProps): ReactNode {
  const [open, setOpen] = useState(false);
  return (
    <Radix.Root open={open} onOpenChange={setOpen}>
      <Radix.Trigger asChild>{trigger}</Radix.Trigger>
      <DialogWindow title={title} about={about}>
        {children(() => setOpen(false))}
      </DialogWindow>
    </Radix.Root>
  );
}

type WindowProps = Radix.DialogContentProps & { title: string; about: string };

export function DialogWindow({ title, about, children, ...content }: WindowProps): ReactNode {
  return (
    <Radix.Portal>
      <Radix.Overlay className={styles.backdrop} />
      {/* A stray click must not lose typed text, or a secret that is shown only once. */}
      <Radix.Content className={styles.dialog} onInteractOutside={(event) => event.preventDefault()} {...content}>
        <div>
          <Radix.Title className={styles.title}>{title}</Radix.Title>
          <Radix.Description className={styles.about}>{about}</Radix.Description>
        </div>
        {children}
        <div className={styles.close}>
          <Radix.Close asChild>
            <IconButton label="Close">
              <X />
            </IconButton>
          </Radix.Close>
        </div>
      </Radix.Content>
    </Radix.Portal>
  );
}

interface ConfirmProps {
  /** The text of both the opening and the confirming button. */
  action: string;
  title: string;
  about: string;
  onConfirm(): Promise<unknown>;
}

export function Confirm({ action, title, about, onConfirm }: ConfirmProps): ReactNode {
  return (
    <Dialog title={title} about={about} trigger={<Button>{action}</Button>}>
      {(close) => (
        <Form
          action={action}
          onSubmit={() => onConfirm().then(close)}
          otherActions={
            <Button onClick={close} autoFocus>
              Cancel
            </Button>
          }
        />
      )}
    </Dialog>
  );
}
