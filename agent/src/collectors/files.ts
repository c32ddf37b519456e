import { closeSync, openSync, readdirSync, readFileSync, readlinkSync, readSync } from "node:fs";

// For the kernel's own small files, which do not block. What cannot be read is unknown.

const buffer = Buffer.allocUnsafeSlow(4096);

function orNull<T>(read: () => T): T | null {
  try {
    return read();
  } catch {
    return null;
  }
}

/** The first 4 KiB, without the buffers that readFileSync would leave behind each second. */
export function readStart(path: string): string | null {
  return orNull(() => {
    const descriptor = openSync(path, "r");
    try {
      return buffer.toString("utf8", 0, readSync(descriptor, buffer));
    } finally {
      closeSync(descriptor);
    }
  });
}

export function readWhole(path: string): string | null {
  return orNull(() => readFileSync(path, "utf8"));
}

/** A one-line value. Drivers pad these with NULs, and write "Unknown" for what they lack. */
export function readValue(path: string): string | null {
  const value = readStart(path)?.replaceAll("\0", "").trim();
  return value && !/^unknown$/i.test(value) ? value : null;
}

export function readLink(path: string): string | null {
  return orNull(() => readlinkSync(path));
}

export function listFolder(path: string): string[] {
  return orNull(() => readdirSync(path).sort()) ?? [];
}
