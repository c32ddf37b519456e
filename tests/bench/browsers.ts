import { LIVE_NAMESPACE, type Update, type Watch } from "@warpwatch/model";
import { io } from "socket.io-client";
import { ADMIN_TOKEN } from "../support/api";

const FLEET_PAGES = 2;

export type Browsers = ReturnType<typeof openBrowsers>;

/** Sockets that watch as pages do: two the fleet, and one each of these hosts. They come back after an outage. */
export function openBrowsers(url: string, hosts: { id: string; name: string }[], loadsPages: boolean) {
  const names = new Map(hosts.map(({ id, name }) => [id, name]));
  /** When each sample arrived, by its host's name and its second. */
  const arrivals = new Map<string, number>();
  /** When the fleet page was given a watched host's cells. */
  const refreshes: { hostId: string; at: number }[] = [];

  function open(watch: Partial<Watch>, hear: (update: Update) => void) {
    const socket = io(url + LIVE_NAMESPACE, {
      transports: ["websocket"],
      forceNew: true,
      auth: { token: ADMIN_TOKEN },
    });
    return socket.on("connect", () => socket.emit("watch", watch)).on("update", hear);
  }
  function hearSamples({ samples = [] }: Update) {
    for (const { hostId, second } of samples) arrivals.set(`${names.get(hostId)} ${second}`, Date.now());
  }
  function hearCells({ cells = [] }: Update) {
    for (const [hostId] of cells) if (names.has(hostId)) refreshes.push({ hostId, at: Date.now() });
  }
  const sockets = [
    ...Array.from({ length: FLEET_PAGES }, (_, page) => open({ fleet: true }, page === 0 ? hearCells : () => {})),
    ...hosts.map(({ id }) => open({ hostIds: [id] }, hearSamples)),
  ];

  const pages = { served: 0, failed: 0 };
  async function loadPages() {
    for (const path of ["/", `/hosts/${hosts[0]?.id}`]) {
      const isServed = await fetch(url + path, {
        headers: { authorization: `Bearer ${ADMIN_TOKEN}` },
        redirect: "error",
      })
        .then(async (response) => (await response.text()) && response.ok)
        .catch(() => false);
      pages[isServed ? "served" : "failed"]++;
    }
  }
  const loading = loadsPages ? setInterval(loadPages, 60_000) : undefined;
  if (loadsPages) void loadPages();

  return {
    hostCount: hosts.length,
    arrivals,
    refreshes,
    pages,
    connected: () => sockets.filter(({ connected }) => connected).length,
    close() {
      clearInterval(loading);
      for (const socket of sockets) socket.disconnect();
    },
  };
}
