import { Command } from "cmdk";
import { Check } from "lucide-react";
import { Popover } from "radix-ui";
import { type ReactNode, useState } from "react";
import { matchesWords, wordsOf } from "../fleet/filter";
import palette from "../shell/command-palette.module.css";
import { Button } from "./controls";
import { Muted, Unseen } from "./layout";
import overlay from "./overlay.module.css";
import styles from "./picker.module.css";

const MOST_PER_GROUP = 50;

export interface Pick {
  id: string;
  group: string;
  name: string;
  detail?: string;
  chosen?: boolean;
  run(): void;
}

/** A list to search and choose from. */
export function PickList({ label, picks }: { label: string; picks: Pick[] }): ReactNode {
  const [search, setSearch] = useState("");
  const words = wordsOf(search);
  const found = picks.filter(({ group, name, detail }) => matchesWords([group, name, detail].join(" "), words));
  const groups = [...new Set(found.map(({ group }) => group))].map((heading) => {
    const all = found.filter(({ group }) => group === heading);
    const note = all.length > MOST_PER_GROUP ? ` (${MOST_PER_GROUP} of ${all.length}; type to find the rest)` : "";
    return { heading, note, shown: all.slice(0, MOST_PER_GROUP) };
  });
  return (
    <Command label={label} shouldFilter={false} vimBindings={false} loop>
      <Command.Input autoFocus className={palette.input} placeholder={label} value={search} onValueChange={setSearch} />
      <Command.List className={palette.list}>
        <Command.Empty>Nothing matches.</Command.Empty>
        {groups.map(({ heading, note, shown }) => (
          <Command.Group key={heading} value={heading} heading={heading + note}>
            {shown.map(({ id, name, detail, chosen, run }) => (
              <Command.Item key={id} value={id} className={overlay.item} onSelect={run}>
                {name} <Muted>{detail}</Muted>
                {chosen && (
                  <span className={styles.chosen}>
                    <Check /> <Unseen>chosen</Unseen>
                  </span>
                )}
              </Command.Item>
            ))}
          </Command.Group>
        ))}
      </Command.List>
    </Command>
  );
}

interface DropdownProps {
  icon: ReactNode;
  label: string;
  /** Mounted afresh each time it opens. */
  children(close: () => void): ReactNode;
}

export function Dropdown({ icon, label, children }: DropdownProps): ReactNode {
  const [open, setOpen] = useState(false);
  return (
    <Popover.Root open={open} onOpenChange={setOpen}>
      <Popover.Trigger asChild>
        <Button>
          {icon} {label}
        </Button>
      </Popover.Trigger>
      <Popover.Portal>
        <Popover.Content className={styles.window} aria-label={label} align="start" sideOffset={6} collisionPadding={8}>
          {children(() => setOpen(false))}
        </Popover.Content>
      </Popover.Portal>
    </Popover.Root>
  );
}
