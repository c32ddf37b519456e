import { randomUUID } from "node:crypto";
import { createLog, type HubOptions, startHub } from "@warpwatch/hub";
import {
  AGENT_NAMESPACE,
  emptyBlock,
  encodeBlock,
  gpuMetrics,
  hostMetrics,
  LIVE_NAMESPACE,
  layoutOf,
  minuteOf,
  PROTOCOL_VERSION,
  setRow,
  toRow,
  type Update,
} from "@warpwatch/model";
import type { Store, StoreOptions } from "@warpwatch/store";
import { io, type Socket } from "socket.io-client";
import { ADMIN_TOKEN, apiAt } from "./api";
import { repositoryRoot } from "./processes";
import { openServerStore, openTestStore } from "./stores";
import { until } from "./wait";

export type TestHub = Awaited<ReturnType<typeof startTestHub>>;

export const nowSecond = () => Math.floor(Date.now() / 1000);

/** A hub in this process, with hand-driven agents and browsers on real sockets. */
export async function startTestHub(options: Partial<HubOptions> = {}, database?: Partial<StoreOptions>) {
  let store!: Store;
  const hub = await startHub({
    listen: { host: "127.0.0.1", port: 0 },
    packageRoot: repositoryRoot,
    log: createLog("error"),
    adminToken: ADMIN_TOKEN,
    openStore: async () => (store = await (database ? openTestStore(database) : openServerStore())),
    ...options,
  });
  const url = `http://127.0.0.1:${hub.address.port}`;
  const api = apiAt(url);
  const sockets: Socket[] = [];

  /** Rejects with the refusal's code and message. */
  async function connect(namespace: string, auth: object, extraHeaders: Record<string, string> = {}) {
    const socket = io(url + namespace, {
      transports: ["websocket"],
      forceNew: true,
      reconnection: false,
      auth,
      extraHeaders,
    });
    sockets.push(socket);
    const heard: Record<string, unknown[]> = { welcome: [], refused: [], problem: [], release: [], update: [] };
    socket.onAny((event, message) => heard[event]?.push(message));
    await new Promise<void>((resolve, reject) => {
      socket.on("connect", resolve).on("connect_error", (error) => reject(Object.assign(error, error.data)));
    });
    return { socket, heard, closed: () => until("the socket to close", () => socket.disconnected) };
  }

  async function agent(given: Record<string, unknown> = {}) {
    const hello = {
      protocol: PROTOCOL_VERSION,
      agentVersion: "test",
      secret: randomUUID(),
      enrolmentToken: hub.local.token,
      name: `host-${randomUUID().slice(0, 8)}`,
      hardware: [randomUUID()],
      bootId: randomUUID(),
      instanceId: randomUUID(),
      spoolId: randomUUID(),
      layouts: { host: layoutOf(hostMetrics), gpu: layoutOf(gpuMetrics) },
      ...given,
    };
    const link = await connect(AGENT_NAMESPACE, hello);
    const { socket, heard } = link;
    socket.on("alive", (answer) => answer());
    const { hostId } = (await until("the welcome", () => heard.welcome[0])) as { hostId: string };
    let revision = 0;
    /** Messages are handled in order, so an answered one means that all before it were. */
    const settled = () => socket.emitWithAck("clock");
    return {
      ...link,
      hello,
      hostId,
      settled,
      describe(gpuIds: string[], status: object = {}) {
        const gpus = gpuIds.map((id, index) => ({ id, index, vendor: "nvidia", name: "Test GPU" }));
        socket.emit("facts", { revision: ++revision, host: { hostname: hello.name }, gpus });
        socket.emit("status", {
          sources: [],
          gpus: gpuIds.map((id) => ({ id, state: "ok", processes: [], ...status })),
        });
        return settled();
      },
      frame(second: number, utilisations: (number | null)[]) {
        const rows = utilisations.map((value) =>
          value === null ? null : toRow(gpuMetrics, { utilizationPercent: value }),
        );
        socket.emit("frame", [second, revision, toRow(hostMetrics, { cpuPercent: 12.5 }), rows]);
        return settled();
      },
      upload(gpuId: string, second: number, utilizationPercent: number, through: number | null = null) {
        const block = emptyBlock(minuteOf(second), layoutOf(gpuMetrics));
        setRow(block, second, toRow(gpuMetrics, { utilizationPercent }));
        const blocks = [{ gpuId, data: Buffer.from(encodeBlock(block)).toString("base64") }];
        return socket.emitWithAck("upload", { blocks, events: [], through });
      },
      async leave() {
        socket.disconnect();
        await until("the host to be offline", async () => (await api.get(`/hosts/${hostId}`)).state === "offline");
      },
    };
  }

  async function browser(auth: object = { token: ADMIN_TOKEN }, headers: Record<string, string> = {}) {
    const link = await connect(LIVE_NAMESPACE, auth, headers);
    const updates = link.heard.update as Update[];
    return {
      ...link,
      updates,
      saw: <T>(pick: (update: Update) => T) => until("an update", () => updates.map(pick).find(Boolean)),
    };
  }

  async function signIn(name: string, password: string) {
    const response = await apiAt(url, {}).send("POST", "/session", { name, password });
    const cookie = response.headers.get("set-cookie")?.split(";")[0] ?? "";
    return { response, cookie, api: apiAt(url, { cookie }) };
  }

  /** A new user, signed in. */
  async function user(role: string) {
    const account = { name: `${role}-${randomUUID().slice(0, 8)}`, password: randomUUID() };
    const { id } = await api.post("/users", { ...account, role });
    return { id, ...account, ...(await signIn(account.name, account.password)) };
  }

  async function utilisations(gpuId: string) {
    const from = new Date(Date.now() - 600_000).toISOString();
    const { points } = await api.get(`/gpus/${gpuId}/series?metric=utilizationPercent&stepSeconds=1&from=${from}`);
    return points.map(({ t, mean }) => [Date.parse(t) / 1000, mean]);
  }

  async function stop() {
    await hub.stop();
    for (const socket of sockets) socket.disconnect();
  }

  return { hub, url, api, store, connect, agent, browser, signIn, user, utilisations, stop };
}
