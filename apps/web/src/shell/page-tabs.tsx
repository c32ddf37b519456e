import { usePathname } from "next/navigation";
import type { ReactNode } from "react";
import { useQuery } from "../lib/use-query";
import { Row } from "../ui/layout";
import { Tab, Tabs } from "./tabs";

export interface PageTab {
  key: string;
  label: ReactNode;
  content: ReactNode;
}

interface PageTabsProps {
  label: string;
  /** Shown before the tabs, on their line. */
  heading?: ReactNode;
  tabs: [PageTab, ...PageTab[]];
}

/** Parts of a page, of which `?tab=` chooses one. The first is the default, and the rest of the query is kept. */
export function PageTabs({ label, heading, tabs }: PageTabsProps): ReactNode {
  const pathname = usePathname();
  const query = new URLSearchParams(useQuery());
  const current = tabs.find(({ key }) => key === query.get("tab")) ?? tabs[0];
  function pathOf(tab: PageTab): string {
    const next = new URLSearchParams(query);
    if (tab === tabs[0]) next.delete("tab");
    else next.set("tab", tab.key);
    return next.size > 0 ? `${pathname}?${next}` : pathname;
  }
  return (
    <>
      <Row>
        {heading}
        <Tabs label={label}>
          {tabs.map((tab) => (
            <Tab key={tab.key} href={pathOf(tab)} current={tab === current}>
              {tab.label}
            </Tab>
          ))}
        </Tabs>
      </Row>
      {current.content}
    </>
  );
}
