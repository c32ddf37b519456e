"use client";

import type { ReactNode } from "react";
import { Button, LinkButton } from "../ui/controls";
import { Empty, Title } from "../ui/layout";

export function NotFound({ what }: { what: string }): ReactNode {
  return (
    <Empty title={`There is no such ${what}`}>
      <Title>Not found</Title>
      <p>The address may be mistyped, or what it pointed to was deleted.</p>
      <LinkButton href="/">Go to the fleet</LinkButton>
    </Empty>
  );
}

export function Failure(): ReactNode {
  return (
    <>
      <p>
        This page could not be shown. If reloading does not help, the hub's log or the browser's console has the cause.
      </p>
      <Button onClick={() => location.reload()}>Reload</Button>
    </>
  );
}
