"use client";

import Link from "next/link";
import { usePathname } from "next/navigation";
import { Tooltip } from "radix-ui";
import { type ReactNode, useEffect, useState } from "react";
import { type Visitor, VisitorContext } from "../access/visitor";
import { FleetBadge } from "../alerts/badge";
import { AddHostProvider } from "../enrol/add-host";
import { STATUS_PATH } from "../lib/paths";
import { LiveConnection } from "../live/connection";
import { LiveContext, useLive } from "../live/hooks";
import { OutgrownNotice } from "../status/outgrown";
import type { Parent } from "../ui/layout";
import { CommandPalette } from "./command-palette";
import { InterruptionBanner, LiveStatus } from "./live-status";
import { Logo } from "./logo";
import styles from "./shell.module.css";
import { Tab } from "./tabs";
import { UserMenu } from "./user-menu";

const pages = [
  ["Alerts", "/alerts"],
  ["Runs", "/runs"],
  ["Usage", "/usage"],
  ["Inventory", "/inventory"],
  ["Compare", "/compare"],
  ["Settings", "/settings"],
] as const;

function TopBar({ demo }: { demo: boolean }): ReactNode {
  // Jobs are a tab of Usage, and Status is one of Settings.
  const pathname = usePathname()
    .replace(/^\/jobs/, "/usage")
    .replace(STATUS_PATH, "/settings");
  const current = pages.find(([, path]) => pathname.startsWith(path))?.[1];
  return (
    <header className={styles.top}>
      <a href="#content" className={styles.skip}>
        Skip to the content
      </a>
      <div className={styles.bar}>
        <Link href="/" aria-label="Warpwatch">
          <Logo />
        </Link>
        <nav className={styles.nav} aria-label="Main">
          <Tab href="/" current={!current && pathname !== "/reference"}>
            Fleet
          </Tab>
          {pages.map(([name, path]) => (
            <Tab key={path} href={path} current={path === current}>
              {name}
              {path === "/alerts" && <FleetBadge />}
            </Tab>
          ))}
        </nav>
        <LiveStatus />
        <CommandPalette />
        <UserMenu />
      </div>
      {demo && (
        <p className={styles.demo}>
          <strong>Demo.</strong> Every host, user and value here is made up.
        </p>
      )}
      <InterruptionBanner />
    </header>
  );
}

function Content({ children }: Parent): ReactNode {
  const stale = useLive(({ link }) => link === "disconnected");
  return (
    <main id="content" tabIndex={-1} className={styles.main} data-stale={stale}>
      <OutgrownNotice />
      {children}
    </main>
  );
}

export function Shell({ visitor, now, children }: Parent & { visitor: Visitor; now: number }): ReactNode {
  const [connection] = useState(() => new LiveConnection(now));
  useEffect(() => connection.open(), [connection]);
  return (
    <VisitorContext value={visitor}>
      <LiveContext value={connection}>
        <Tooltip.Provider delayDuration={200}>
          <AddHostProvider>
            <TopBar demo={visitor.demo} />
            <Content>{children}</Content>
          </AddHostProvider>
        </Tooltip.Provider>
      </LiveContext>
    </VisitorContext>
  );
}
