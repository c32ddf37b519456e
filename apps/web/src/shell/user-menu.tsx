import { messageOf } from "@warpwatch/model";
import { Check, CircleUserRound } from "lucide-react";
import Link from "next/link";
import { DropdownMenu as Menu } from "radix-ui";
import { type ReactNode, useState } from "react";
import { useVisitor } from "../access/visitor";
import { send } from "../lib/api";
import { STATUS_PATH } from "../lib/paths";
import { themeFrom, themeLabels, themes } from "../lib/theme";
import { setTheme, useTheme } from "../lib/use-theme";
import { Button } from "../ui/controls";
import overlay from "../ui/overlay.module.css";
import { Notice } from "../ui/status";
import styles from "./shell.module.css";

function SignOut(): ReactNode {
  const [failure, setFailure] = useState<string | null>(null);
  function signOut(event: Event): void {
    // The menu stays open, to show a failure.
    event.preventDefault();
    send("DELETE", "/session").then(
      () => location.assign("/sign-in"),
      (error) => setFailure(messageOf(error)),
    );
  }
  return (
    <>
      <Menu.Separator />
      <Menu.Item className={overlay.item} onSelect={signOut}>
        Sign out
      </Menu.Item>
      {failure && <Notice tone="fault">{failure}</Notice>}
    </>
  );
}

export function UserMenu(): ReactNode {
  const { identity, demo } = useVisitor();
  const theme = useTheme();
  return (
    <Menu.Root modal={false}>
      <Menu.Trigger asChild>
        <Button kind="quiet" aria-label={`Account: ${identity.name}`}>
          <CircleUserRound />
          <span className={styles.wide}>{identity.name}</span>
        </Button>
      </Menu.Trigger>
      <Menu.Portal>
        <Menu.Content className={styles.menu} align="end" sideOffset={6}>
          <Menu.Label className={styles.menuLabel}>
            {identity.name} · {identity.role}
          </Menu.Label>
          <Menu.Separator />
          <Menu.RadioGroup value={theme} onValueChange={(chosen) => setTheme(themeFrom(chosen))}>
            {themes.map((each) => (
              <Menu.RadioItem key={each} value={each} className={overlay.item}>
                {themeLabels[each]} theme
                <Menu.ItemIndicator className={styles.menuMark}>
                  <Check />
                </Menu.ItemIndicator>
              </Menu.RadioItem>
            ))}
          </Menu.RadioGroup>
          <Menu.Separator />
          <Menu.Item className={overlay.item} asChild>
            <Link href={STATUS_PATH}>Status of the hub</Link>
          </Menu.Item>
          <Menu.Item className={overlay.item} asChild>
            <Link href="/reference">API reference</Link>
          </Menu.Item>
          {!demo && <SignOut />}
        </Menu.Content>
      </Menu.Portal>
    </Menu.Root>
  );
}
