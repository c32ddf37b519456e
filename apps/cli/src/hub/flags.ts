import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { InvalidArgumentError, type Option } from "commander";
import { address, flag } from "../flags";

const DEFAULT_PORT = 4680;

/** `npm start` runs in the checkout; a relative path means the folder where it was typed. */
export const typedPath = (path: string): string =>
  resolve(process.env.npm_lifecycle_event === "start" ? (process.env.INIT_CWD ?? "") : "", path);

/** Taken for a name, either mistake would leave the fleet's secrets in a file that nobody expects. */
export function backupPath(path: string): string {
  if (path === "-") throw new InvalidArgumentError("A backup cannot go through a pipe. Name a file.");
  if (path.endsWith("/")) throw new InvalidArgumentError("Name a file, not a folder.");
  return typedPath(path);
}

export function dataFlag(): Option {
  const dataHome = process.env.XDG_DATA_HOME || join(homedir(), ".local/share");
  return flag("--data <dir>", "the folder of the embedded database, unless DATABASE_URL is set")
    .default(join(dataHome, "warpwatch"))
    .argParser(typedPath);
}

export function listenFlag(defaultHost: string): Option {
  return flag("--listen <host:port>", "the address for pages, API and agents")
    .default({ host: defaultHost, port: DEFAULT_PORT }, `${defaultHost}:${DEFAULT_PORT}`)
    .argParser(address(defaultHost, DEFAULT_PORT));
}

export function parseOrigin(text: string): string {
  const url = URL.canParse(text) ? new URL(text) : null;
  if (url && /^https?:$/.test(url.protocol) && url.href === `${url.origin}/`) return url.origin;
  throw new InvalidArgumentError("Give a URL with no path, such as https://gpus.example.org.");
}
