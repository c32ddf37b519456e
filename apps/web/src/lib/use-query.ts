import { useSearchParams } from "next/navigation";

/** Null, or an empty text or list, removes a parameter. */
export type QueryChange = Record<string, string | string[] | null>;

/** Changes the URL's query without asking the server. With "push", Back undoes it. */
export function changeQuery(change: QueryChange, how: "push" | "replace" = "push"): void {
  const query = new URLSearchParams(location.search);
  for (const [name, value] of Object.entries(change)) {
    query.delete(name);
    for (const each of [value].flat()) if (each) query.append(name, each);
  }
  const search = query.toString().replaceAll("%3A", ":").replaceAll("%2C", ",");
  history[`${how}State`](null, "", search ? `?${search}` : location.pathname);
}

/** The query as text, which is stable between renders. */
export function useQuery(): string {
  return useSearchParams().toString();
}
