import { headers } from "next/headers";
import { redirect } from "next/navigation";
import type { ReactNode } from "react";
import { theHub } from "../../../server/hub-access";
import { Shell } from "../../shell/shell";

export default async function DashboardLayout({ children }: { children: ReactNode }): Promise<ReactNode> {
  const { cookie, authorization } = Object.fromEntries(await headers());
  const hub = theHub();
  const identity = await hub.identify({ cookie, authorization });
  if (!identity) redirect("/sign-in");
  return (
    <Shell visitor={{ identity, demo: hub.demo }} now={Date.now() / 1000}>
      {children}
    </Shell>
  );
}
