import { readdir, readFile } from "node:fs/promises";
import type { IncomingMessage, ServerResponse } from "node:http";
import { extname, join } from "node:path";
import { promisify } from "node:util";
import { gzip } from "node:zlib";

const CHUNKS_PATH = "/_next/static/chunks/";
const types = new Map([
  [".js", "text/javascript; charset=utf-8"],
  [".css", "text/css; charset=utf-8"],
]);

/** Resolves to false when the request is left to Next. */
export type StaticFiles = (request: IncomingMessage, response: ServerResponse) => Promise<boolean>;

const takesGzip = ({ headers }: IncomingMessage): boolean =>
  /(^|,)\s*gzip\s*(,|$)/.test(`${headers["accept-encoding"]}`);

/** Serves the built scripts and styles, each compressed once. Next would compress them again for every browser. */
export async function openStaticFiles(buildFolder: string): Promise<StaticFiles> {
  const folder = join(buildFolder, "static/chunks");
  const names = new Map((await readdir(folder)).map((name) => [CHUNKS_PATH + name, name]));
  const compressed = new Map<string, Buffer>();
  return async (request, response) => {
    const name = names.get(request.url ?? "");
    const type = name && types.get(extname(name));
    if (!type || !takesGzip(request)) return false;
    // A build beside a running hub may have removed the file.
    const body = compressed.get(name) ?? (await readFile(join(folder, name)).then(promisify(gzip), () => null));
    if (!body) return false;
    compressed.set(name, body);
    response.writeHead(200, {
      "Content-Type": type,
      "Content-Encoding": "gzip",
      "Content-Length": body.length,
      // A file's name changes with its content.
      "Cache-Control": "public, max-age=31536000, immutable",
      Vary: "Accept-Encoding",
    });
    response.end(body);
    return true;
  };
}
