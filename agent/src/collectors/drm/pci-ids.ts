import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { textOrNull } from "../collector";

const FOLDERS = ["usr/share/hwdata", "usr/share/misc", "usr/share", "var/lib/pciutils"];
/** Ten times the database's size. */
const MOST_BYTES = 16 * 2 ** 20;
const BRANDS = { amd: "AMD", intel: "Intel" };
const PRODUCT_LINE = /\b(?:Radeon|Instinct|FirePro|Arc|Iris)\b/;

function readDatabase(path: string): Buffer | null {
  try {
    const status = statSync(path, { throwIfNoEntry: false });
    if (!status?.isFile() || status.size > MOST_BYTES) return null;
    const bytes = readFileSync(path);
    return path.endsWith(".gz") ? gunzipSync(bytes, { maxOutputLength: MOST_BYTES }) : bytes;
  } catch {
    return null;
  }
}

/** A vendor's line is followed by its devices' after one tab, and each of those by its boards' after two. */
function lookUp(database: Buffer, model: string, subsystem: string | null): { device: string; board?: string } | null {
  const [vendorId, deviceId] = model.split(":");
  const vendorLine = `${vendorId}  `;
  const start = database.indexOf(vendorLine) === 0 ? 0 : database.indexOf(`\n${vendorLine}`);
  const deviceLine = `\n\t${deviceId}  `;
  const found = start < 0 ? -1 : database.indexOf(deviceLine, start);
  if (found < 0 || /\n[^\t#\n]/.test(database.toString("latin1", start + 1, found))) return null;
  const [entry = ""] = database.toString("utf8", found + deviceLine.length, found + 2 ** 15).split(/\n(?!\t\t|#)/, 1);
  const [device = "", ...boards] = entry.split("\n");
  const boardLine = `\t\t${subsystem?.replace(":", " ")}  `;
  return { device, board: boards.find((line) => line.startsWith(boardLine))?.slice(boardLine.length) };
}

/** The database writes "Chip [Product]". A board's name helps only where one chip is sold as several products. */
function nameOf(device: string, board = ""): string {
  const [, chip, product = device] = /^(.+?) \[(.+)\]$/.exec(device.trim()) ?? [];
  const name = product.includes("/") && PRODUCT_LINE.test(board) ? board.replace(/^.* \[(.+)\]$/, "$1") : product;
  return chip ? `${name} (${chip})` : name;
}

/** From the first pci.ids that knows `model`, under the root or else on this system. The file is not kept. */
export function cardName(root: string, vendor: keyof typeof BRANDS, model: string, subsystem: string | null): string {
  const brand = BRANDS[vendor];
  const folders = [...new Set([root, "/"])].flatMap((base) => FOLDERS.map((folder) => join(base, folder)));
  for (const path of folders.flatMap((folder) => [`${folder}/pci.ids`, `${folder}/pci.ids.gz`])) {
    const database = readDatabase(path);
    const entry = database && lookUp(database, model, subsystem);
    const name = entry && textOrNull(`${brand} ${nameOf(entry.device, entry.board).replace(`${brand} `, "")}`);
    if (name) return name;
  }
  return textOrNull(`${brand} GPU ${model}`) ?? brand;
}
