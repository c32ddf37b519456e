import { type Role, roleAllows, roles } from "@warpwatch/model";
import type { ReactNode } from "react";
import useSWR, { type SWRResponse } from "swr";
import { useVisitor } from "../access/visitor";
import { type ApiError, getAll } from "../lib/api";
import { DAY, formatMoment, HOUR, secondsOf } from "../lib/time";
import { useNow } from "../live/hooks";
import type { Choice } from "../ui/controls";
import { SelectField } from "../ui/form";
import { Muted } from "../ui/layout";

export function useList<Item>(path: string): SWRResponse<Item[], ApiError> {
  return useSWR<Item[], ApiError>(path, getAll, { dedupingInterval: 0 });
}

export const byId = ({ id }: { id: string }): string => id;

export function when(time: string | null): ReactNode {
  return time === null ? <Muted>never</Muted> : formatMoment(secondsOf(time));
}

export function Expiry({ time }: { time: string | null }): ReactNode {
  const now = useNow();
  return time !== null && secondsOf(time) < now ? <Muted>expired</Muted> : when(time);
}

/** Offers the roles up to the visitor's own. */
export function RoleField({ defaultValue = "viewer" }: { defaultValue?: Role }): ReactNode {
  const held = useVisitor().identity.role;
  return (
    <SelectField
      name="role"
      label="Role"
      hint="A viewer reads. An operator also adds, labels and retires hosts. An admin does everything."
      defaultValue={defaultValue}
      choices={roles.filter((role) => roleAllows(held, role)).map((role) => [role, role])}
    />
  );
}

const lifetimes: Choice[] = [
  [String(HOUR), "an hour"],
  [String(DAY), "a day"],
  [String(30 * DAY), "30 days"],
  [String(365 * DAY), "a year"],
];

export function LifetimeField({
  defaultSeconds,
  allowNever,
}: {
  defaultSeconds: number;
  allowNever?: boolean;
}): ReactNode {
  const choices: Choice[] = allowNever ? [...lifetimes, ["", "never"]] : lifetimes;
  return (
    <SelectField
      name="expiresInSeconds"
      label="Expires after"
      choices={choices}
      defaultValue={String(defaultSeconds)}
    />
  );
}

export const numberOrNull = (text: string): number | null => (text === "" ? null : Number(text));
