import { type Image, toolkitOfPtx } from "@warpwatch/model";
import { checkedArchitecture, NEW_ABI, readCubin, TOOLKIT_BYTES, toolkitIn } from "./cubin";
import { ELF_MAGIC, Elf } from "./elf";
import { corrupt, overLimit, UnreadableFile } from "./errors";
import { unpackStart } from "./lz4";
import { LONGEST_READ, type Region } from "./region";
import type { Container, Tally } from "./tally";

export const CONTAINER_MAGIC = "\x50\xed\x55\xba";
const CONTAINER_HEADER_BYTES = 16;
/** The magic, version 1 and the header's size: long enough not to turn up by chance. */
const SIGNATURE = Buffer.from(`${CONTAINER_MAGIC}\x01\x00\x10\x00`, "latin1");
const MAGIC_NUMBER = SIGNATURE.readUInt32LE();
const MOST_PADDING = LONGEST_READ;
const MOST_IMAGES = 256;

const entry = { kind: 0, headerBytes: 4, payloadBytes: 8, minor: 0x18, major: 0x1a, architecture: 0x1c, flags: 0x28 };
const SHORTEST_ENTRY = 0x30;
const UNPACKED_BYTES = 0x38;
const flag = { lz4: 0x2000, zstd: 0x8000, specific: 0x100000, family: 0x200000 };
const kinds: Record<number, Image["kind"]> = { 1: "ptx", 2: "cubin", 8: "lto" };
const FIRST_BLACKWELL = 100;

function imageOf(header: Region): Image | null {
  const kind = kinds[header.u16(entry.kind)];
  if (!kind) return null;
  const flags = header.u32(entry.flags);
  // Machine code always runs on the rest of its family, so cuobjdump too drops its `f`.
  const isForFamily = flags & flag.family && kind !== "cubin";
  return {
    kind,
    architecture: checkedArchitecture(header.u32(entry.architecture)),
    variant: flags & flag.specific ? "a" : isForFamily ? "f" : "",
    ptxVersion: kind === "ptx" ? header.u16(entry.major) * 10 + header.u16(entry.minor) : null,
  };
}

type Origin = Pick<Container, "toolkit" | "isEmpty">;

/** For the old layout. zstd came with CUDA 12, and CUDA 13 has the new layout. */
function toolkitOfPacked(flags: number, payload: Region): number | null {
  if (flags & flag.zstd) return 12;
  return flags & flag.lz4 ? toolkitIn(unpackStart(payload.peek(0, 2 * TOOLKIT_BYTES), TOOLKIT_BYTES)) : null;
}

/** What a cubin shows of its container, without unpacking more than its first bytes. */
function originOf(header: Region, payload: Region): Origin {
  const flags = header.u32(entry.flags);
  const isCompressed = (flags & (flag.lz4 | flag.zstd)) !== 0;
  if (!isCompressed && payload.text(0, 4) === ELF_MAGIC) {
    try {
      return readCubin(new Elf(payload));
    } catch (error) {
      // The entry's header says enough for a cubin whose layout is strange to us.
      if (!(error instanceof UnreadableFile)) throw error;
    }
  }
  const isNew = header.u16(entry.minor) >= NEW_ABI;
  const isBlackwell = header.u32(entry.architecture) >= FIRST_BLACKWELL;
  // Between the sizes that nvcc 12.9 and 13.0 give a cubin with no kernel and with an empty one.
  const leastWithKernel = isBlackwell ? 3200 : isNew ? 2300 : 1300;
  const unpacked = isCompressed && header.holds(UNPACKED_BYTES, 8) ? header.u64(UNPACKED_BYTES) : 0;
  const toolkit = isBlackwell ? null : isNew ? 13 : toolkitOfPacked(flags, payload);
  return { toolkit, isEmpty: unpacked > 0 && unpacked < leastWithKernel };
}

function readEntries(entries: Region): Container {
  const images: Image[] = [];
  let origin: Origin | undefined;
  for (let at = 0; at < entries.size; ) {
    entries.budget.spendHeader();
    const header = entries.part(at, entries.u32(at + entry.headerBytes), "an image's header");
    if (header.size < SHORTEST_ENTRY) throw corrupt("an image's header is too short");
    const payload = entries.part(at + header.size, header.u64(entry.payloadBytes), "an image");
    const image = imageOf(header);
    if (image && images.push(image) > MOST_IMAGES) throw overLimit(MOST_IMAGES, "images in one container");
    // A container may hold kernels for only some of its targets.
    if (image?.kind === "cubin" && (origin?.isEmpty ?? true)) origin = originOf(header, payload);
    at += header.size + payload.size;
  }
  const ptxVersion = images.find(({ kind }) => kind === "ptx")?.ptxVersion;
  const toolkit = origin?.toolkit ?? (ptxVersion ? toolkitOfPtx(ptxVersion) : null);
  return { images, toolkit, isEmpty: origin?.isEmpty ?? false, bytes: entries.size };
}

/** Counts the container at an offset, and says where it ends. */
function readContainer(region: Region, at: number, tally: Tally): number {
  region.budget.spendHeader();
  const headerBytes = region.u16(at + 6);
  if (headerBytes < CONTAINER_HEADER_BYTES) throw corrupt("a container's header is too short");
  const entries = region.part(at + headerBytes, region.u64(at + 8), "a container");
  tally.add(readEntries(entries));
  return at + headerBytes + entries.size;
}

function afterPadding(region: Region, start: number): number {
  let at = start;
  while (at < region.size && region.u8(at) === 0) {
    region.budget.spendHeader();
    const zeros = region.peek(at, 64);
    const end = zeros.findIndex((byte) => byte !== 0);
    at += end < 0 ? zeros.length : end;
    if (at - start > MOST_PADDING) throw corrupt("its fat binary has a long run of zeros");
  }
  return at;
}

/** Reads a region that holds only containers, with zeros between them. */
export function readContainers(region: Region, tally: Tally): void {
  for (
    let at = afterPadding(region, 0);
    at < region.size;
    at = afterPadding(region, readContainer(region, at, tally))
  ) {
    if (region.u32(at) !== MAGIC_NUMBER) throw corrupt(`no container starts at byte ${at} of its fat binary`);
  }
}

/** Finds containers among other bytes. */
export function searchContainers(region: Region, tally: Tally): void {
  for (let at = 0; region.holds(at, CONTAINER_HEADER_BYTES); ) {
    const found = region.peek(at, LONGEST_READ).indexOf(SIGNATURE);
    at += found < 0 ? LONGEST_READ - SIGNATURE.length : found;
    if (found < 0) continue;
    // Code that handles fat binaries has the signature as a constant, with no entry after it.
    const first = at + CONTAINER_HEADER_BYTES;
    const isReal = region.holds(first, SHORTEST_ENTRY) && region.u16(first) in kinds && region.u16(first + 2) === 0x101;
    at = isReal ? readContainer(region, at, tally) : first;
  }
}
