import { limits, type Page, type Problem } from "@warpwatch/model";
import { signInPath } from "./paths";

export type FieldErrors = NonNullable<Problem["errors"]>;

/** A refusal by the hub, or with status 0 one that never reached it. */
export class ApiError extends Error {
  constructor(
    message: string,
    readonly status = 0,
    readonly fields: FieldErrors = [],
  ) {
    super(message);
  }
}

export function goToSignIn(): void {
  location.assign(signInPath(location.pathname + location.search));
}

export async function send<Answer>(method: string, path: string, body?: unknown): Promise<Answer> {
  const json =
    body === undefined ? {} : { headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(`/api/v1${path}`, { method, ...json }).catch(() => {
    throw new ApiError("The hub cannot be reached. Check your connection and that it is running.");
  });
  if (response.ok) return response.status === 204 ? (undefined as Answer) : response.json();

  // On these routes 401 is about what was typed; anywhere else the sign-in has ended.
  if (response.status === 401 && !/^\/(session|setup)/.test(path)) goToSignIn();
  const problem: Partial<Problem> = await response.json().catch(() => ({}));
  throw new ApiError(problem.detail ?? `The hub answered ${response.status}.`, response.status, problem.errors);
}

export const get = <Answer>(path: string): Promise<Answer> => send("GET", path);

/** Every page of a list. */
export async function getAll<Item>(path: string): Promise<Item[]> {
  const items: Item[] = [];
  const query = new URLSearchParams({ limit: String(limits.pageSize) });
  for (;;) {
    const page = await get<Page<Item>>(`${path}${path.includes("?") ? "&" : "?"}${query}`);
    items.push(...page.items);
    if (page.next === null) return items;
    query.set("cursor", page.next);
  }
}
