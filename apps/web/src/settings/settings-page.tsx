"use client";

import { usePathname } from "next/navigation";
import type { ComponentType, ReactNode } from "react";
import { useVisitor } from "../access/visitor";
import { Notifications } from "../notifications/notifications";
import { NotFound } from "../shell/dead-ends";
import { Tab, Tabs } from "../shell/tabs";
import { HubStatusCards } from "../status/status-cards";
import { Empty, Title } from "../ui/layout";
import { UsageSettings } from "../usage/settings";
import { WallLinks } from "../wall/links";
import { Account } from "./account";
import { ApiTokens } from "./api-tokens";
import { AuditLog } from "./audit-log";
import { EnrolmentTokens } from "./enrolment-tokens";
import { RetentionSettings } from "./retention";
import { RetiredHosts } from "./retired-hosts";
import { type Section, sections, sectionsFor } from "./sections";
import styles from "./settings.module.css";
import { Users } from "./users";

const contents: Record<Section["name"], ComponentType> = {
  Account,
  Users,
  "API tokens": ApiTokens,
  "Enrolment tokens": EnrolmentTokens,
  Notifications,
  "Wall displays": WallLinks,
  Usage: UsageSettings,
  Status: HubStatusCards,
  Retention: RetentionSettings,
  "Retired hosts": RetiredHosts,
  "Audit log": AuditLog,
};

export function SettingsPage(): ReactNode {
  const pathname = usePathname();
  const { role } = useVisitor().identity;
  const offered = sectionsFor(role);
  const section = sections.find(({ path }) => path === pathname);
  if (!section) return <NotFound what="page" />;
  const Content = contents[section.name];
  return (
    <div className={styles.page}>
      <Title>{`${section.name} · Settings`}</Title>
      <h1>Settings</h1>
      <Tabs label="Settings">
        {offered.map(({ name, path }) => (
          <Tab key={path} href={path} current={path === pathname}>
            {name}
          </Tab>
        ))}
      </Tabs>
      {offered.includes(section) ? (
        <Content />
      ) : (
        <Empty title={`This needs the ${section.role} role`}>
          <p>Yours is {role}. An admin can change it.</p>
        </Empty>
      )}
    </div>
  );
}
