import { type Role, roleAllows } from "@warpwatch/model";
import { STATUS_PATH } from "../lib/paths";

export const sections = [
  { name: "Account", path: "/settings", role: "viewer" },
  { name: "Users", path: "/settings/users", role: "admin" },
  { name: "API tokens", path: "/settings/api-tokens", role: "viewer" },
  { name: "Enrolment tokens", path: "/settings/enrolment-tokens", role: "operator" },
  { name: "Notifications", path: "/settings/notifications", role: "admin" },
  { name: "Wall displays", path: "/settings/wall", role: "admin" },
  { name: "Usage", path: "/settings/usage", role: "admin" },
  { name: "Status", path: STATUS_PATH, role: "viewer" },
  { name: "Retention", path: "/settings/retention", role: "viewer" },
  { name: "Retired hosts", path: "/settings/retired-hosts", role: "viewer" },
  { name: "Audit log", path: "/settings/audit", role: "admin" },
] as const satisfies { name: string; path: string; role: Role }[];

export type Section = (typeof sections)[number];

export function sectionsFor(held: Role): Section[] {
  return sections.filter(({ role }) => roleAllows(held, role));
}
