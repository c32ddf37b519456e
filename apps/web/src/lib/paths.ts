export const STATUS_PATH = "/status";

export const hostPath = (id: string): string => `/hosts/${encodeURIComponent(id)}`;
export const gpuPath = (id: string): string => `/gpus/${encodeURIComponent(id)}`;
export const alertPath = (id: string): string => `/alerts?${new URLSearchParams({ id })}`;

export function signInPath(next: string): string {
  return next === "/" ? "/sign-in" : `/sign-in?${new URLSearchParams({ next })}`;
}

export function comparePath(gpuId: string): string {
  return `/compare?${new URLSearchParams({ like: gpuId })}`;
}

export const inventoryPath = (filter: string): string => `/inventory?${new URLSearchParams({ filter })}`;

export const jobPath = (id: string): string => `/jobs/${encodeURIComponent(id)}`;
export const jobsPath = (filters: Record<string, string>): string => `/jobs?${new URLSearchParams(filters)}`;
