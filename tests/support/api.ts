export const ADMIN_TOKEN = "an-admin-token-for-tests-only";

export type Api = ReturnType<typeof apiAt>;

/** A client of `/api/v1`. The verbs return the parsed body and throw on a refusal; `send` returns the response. */
export function apiAt(url: string, headers: Record<string, string> = { authorization: `Bearer ${ADMIN_TOKEN}` }) {
  const send = (method: string, path: string, body?: unknown) =>
    fetch(`${url}/api/v1${path}`, {
      method,
      headers: body === undefined ? headers : { "content-type": "application/json", ...headers },
      body: body === undefined ? undefined : JSON.stringify(body),
    });
  const verb = (method: string) => async (path: string, body?: unknown) => {
    const response = await send(method, path, body);
    const text = await response.text();
    if (!response.ok) throw new Error(`${method} ${path} answered ${response.status}: ${text}`);
    return JSON.parse(text || "null");
  };
  return { send, get: verb("GET"), post: verb("POST"), put: verb("PUT"), patch: verb("PATCH"), delete: verb("DELETE") };
}
