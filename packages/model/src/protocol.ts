// No zod here: the resident agent and the pages import these without paying for the schemas.

export const VERSION = "0.1.0";
export const PROTOCOL_VERSION = 1;

export const AGENT_NAMESPACE = "/agent";
export const LIVE_NAMESPACE = "/live";

/** Past this, hosts take turns, which keeps a fleet page's socket under 50 kB/s. */
export const FLEET_BYTES_PER_TICK = 44_000;
/** The GPUs that a page can count on hearing of each second. In a quiet fleet it is some more. */
export const CELLS_PER_TICK = 600;

/** Starts the id of a GPU that has no UUID, and is known by its host and its place there. */
export const DERIVED_GPU_PREFIX = "at-";
export const isDerivedGpuId = (id: string): boolean => id.startsWith(DERIVED_GPU_PREFIX);

export const roles = ["viewer", "operator", "admin"] as const;
export type Role = (typeof roles)[number];

export function roleAllows(held: Role, needed: Role): boolean {
  return roles.indexOf(held) >= roles.indexOf(needed);
}

/** Why a hub turns a socket away. It is the `data` of `connect_error`, or a `refused` message later on. */
export interface Refusal {
  code:
    | "unknown-secret"
    | "bad-token"
    | "clone"
    | "name-taken"
    | "retired"
    | "protocol"
    | "invalid"
    | "unauthorized"
    | "unavailable";
  /** One line that says what to do. */
  message: string;
  /** True when trying again later, unchanged, may work. */
  retry: boolean;
}
