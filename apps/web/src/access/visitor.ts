import { type Identity, type Role, roleAllows } from "@warpwatch/model";
import { createContext } from "react";
import { useProvided } from "../lib/context";

export interface Visitor {
  identity: Identity;
  demo: boolean;
}

export const VisitorContext = createContext<Visitor | null>(null);

export const useVisitor = (): Visitor => useProvided(VisitorContext);

/** Only decides what to offer: the hub checks each request itself. */
export function useAllowed(needed: Role): boolean {
  return roleAllows(useVisitor().identity.role, needed);
}
