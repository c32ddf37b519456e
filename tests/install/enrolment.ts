import type { HubProcess } from "../support/hub-process";
import { until } from "../support/wait";

export async function newCommands(hub: Pick<HubProcess, "api">) {
  const { id, token, install } = await hub.api.post("/enrolment-tokens", {});
  return { id, token, user: install.userCommand as string, system: install.systemCommand as string };
}

export async function hostsNamed(hub: Pick<HubProcess, "api">, name: string) {
  const { items } = await hub.api.get("/hosts");
  return items.filter((host: { name: string }) => host.name === name);
}

export function arrival(hub: Pick<HubProcess, "api">, name: string, state = "online") {
  return until(`${name} to be ${state}`, async () => {
    const [host] = await hostsNamed(hub, name);
    return host?.state === state && host;
  });
}
