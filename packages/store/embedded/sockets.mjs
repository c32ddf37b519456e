import { once } from "node:events";
import { chmodSync, mkdtempSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { Socket } from "node:net";
import { basename, dirname, join } from "node:path";

/** A socket's address holds 108 bytes on Linux and 104 on macOS, and a longer path is silently cut. */
const LONGEST_ADDRESS = 100;

/**
 * Calls `use`, which must bind or connect before it returns, with a short enough name for `path`.
 * @template Result
 * @param {string} path
 * @param {(address: string) => Result} use
 * @returns {Result}
 */
export function withAddress(path, use) {
  if (Buffer.byteLength(path) <= LONGEST_ADDRESS) return use(path);
  // Not $TMPDIR, which may be too long itself.
  const detour = mkdtempSync("/tmp/warpwatch-");
  try {
    symlinkSync(dirname(path), join(detour, "to"));
    return use(join(detour, "to", basename(path)));
  } finally {
    rmSync(detour, { recursive: true });
  }
}

/**
 * Listens at `path`, for the owner alone. The file appears only once it accepts connections.
 * @param {import("node:net").Server} server
 * @param {string} path
 * @returns {Promise<void>}
 */
export async function listenAt(server, path) {
  const draft = `${path}.new`;
  rmSync(draft, { force: true });
  withAddress(draft, (address) => server.listen({ path: address, exclusive: true }));
  await once(server, "listening");
  chmodSync(draft, 0o600);
  renameSync(draft, path);
}

/**
 * A connection to whoever listens at `path`, or null when nobody does.
 * @param {string} path
 * @returns {Promise<Socket | null>}
 */
export async function reach(path) {
  const socket = withAddress(path, (address) => new Socket().connect(address));
  try {
    await once(socket, "connect");
    return socket.on("error", () => socket.destroy()).resume();
  } catch (error) {
    const { code } = /** @type {NodeJS.ErrnoException} */ (error);
    if (code === "ECONNREFUSED" || code === "ENOENT" || code === "ECONNRESET") return null;
    throw error;
  }
}
