// A backup is a line that names the format, compressed lines of JSON, and the SHA-256 of both. See docs/backup.md.

import { createHash } from "node:crypto";
import { pipeline, Readable, type Transform } from "node:stream";
import { constants, createBrotliCompress, createBrotliDecompress } from "node:zlib";
import { UserError } from "@warpwatch/model";

const FORMAT_VERSION = 1;
const HEAD = Buffer.from(`warpwatch-backup ${FORMAT_VERSION}\n`);
const ANY_HEAD = /^warpwatch-backup (\d{1,4})\n/;
const DIGEST_BYTES = 32;
const CHUNK_BYTES = 2 ** 18;
/** On blocks in hexadecimal, this is three times as quick as the quickest gzip, and smaller. */
const COMPRESSION = { chunkSize: CHUNK_BYTES, params: { [constants.BROTLI_PARAM_QUALITY]: 1 } };
const NEWLINE = 10;
/** Far above any row, since nothing that a hub accepts is larger than a few MiB. */
export const LINE_BYTES = 64 * 2 ** 20;

/** Bytes that can be read more than once. `end` is exclusive. */
export interface Source {
  size: number;
  read(start: number, end: number): AsyncIterable<Buffer>;
}

/** Its message follows the file's name. */
export class BadBackupError extends UserError {}

export const damaged = (how: string): BadBackupError => new BadBackupError(`is damaged: ${how}`);

/** A failure of either stream reaches whoever reads the second. */
const through = (input: AsyncIterable<Buffer>, stream: Transform): Transform =>
  pipeline(Readable.from(input, { highWaterMark: 1 }), stream, () => {});

export async function* encode(records: AsyncIterable<unknown> | Iterable<unknown>): AsyncGenerator<Buffer> {
  async function* lines(): AsyncGenerator<Buffer> {
    for await (const record of records) {
      const line = Buffer.from(`${JSON.stringify(record)}\n`);
      if (line.length > LINE_BYTES) throw new Error("a row is too large for a backup");
      yield line;
    }
  }
  const digest = createHash("sha256").update(HEAD);
  yield HEAD;
  for await (const chunk of through(lines(), createBrotliCompress(COMPRESSION))) {
    digest.update(chunk);
    yield chunk;
  }
  yield digest.digest();
}

/** Throws unless every byte is as it was written. */
export async function verify(source: Source): Promise<void> {
  const head = await bytesOf(source, 0, Math.min(source.size, 32));
  const version = ANY_HEAD.exec(head.toString("latin1"))?.[1];
  if (version === undefined) throw new BadBackupError("is not a backup of Warpwatch, or its start is damaged");
  if (Number(version) > FORMAT_VERSION) {
    throw new BadBackupError(`is from a newer release of Warpwatch (format ${version}): upgrade to restore it`);
  }
  const end = source.size - DIGEST_BYTES;
  if (end <= HEAD.length) throw damaged("it is cut short");
  const digest = createHash("sha256");
  for await (const chunk of source.read(0, end)) digest.update(chunk);
  if (!digest.digest().equals(await bytesOf(source, end, source.size))) {
    throw damaged("its checksum is wrong, so it was cut short or altered");
  }
}

/** The records of a source that has been verified. */
export async function* decode(source: Source): AsyncGenerator<unknown> {
  let parts: Buffer[] = [];
  let held = 0;
  const compressed = source.read(HEAD.length, source.size - DIGEST_BYTES);
  try {
    for await (let chunk of through(compressed, createBrotliDecompress({ chunkSize: CHUNK_BYTES }))) {
      for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE)) {
        yield JSON.parse(Buffer.concat([...parts, chunk.subarray(0, end)]).toString());
        chunk = chunk.subarray(end + 1);
        parts = [];
        held = 0;
      }
      parts.push(chunk);
      held += chunk.length;
      if (held > LINE_BYTES) throw damaged("a line is too long");
    }
  } catch (error) {
    // The parser's message would quote the line, which may hold secrets.
    if (error instanceof SyntaxError) throw damaged("a line is not JSON");
    throw error instanceof Error && "code" in error && /^(Z_|ERR__ERROR_)/.test(`${error.code}`)
      ? damaged(error.message)
      : error;
  }
  if (held > 0) throw damaged("its last line is unfinished");
}

async function bytesOf(source: Source, start: number, end: number): Promise<Buffer> {
  const chunks: Buffer[] = [];
  for await (const chunk of source.read(start, end)) chunks.push(chunk);
  return Buffer.concat(chunks);
}
