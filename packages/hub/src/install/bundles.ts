import { readdir, readFile, stat } from "node:fs/promises";
import { join } from "node:path";
import { messageOf } from "@warpwatch/model";
import { z } from "zod";

const versionSchema = z.string().regex(/^\d+(\.\d+)+$/);

/** What agent/bundle/build.mjs writes beside each archive. Every field is safe as a word of the installer. */
const manifestSchema = z.object({
  format: z.literal(1),
  version: z.string().regex(/^[\w.+-]+$/),
  architecture: z.enum(["x86_64", "aarch64"]),
  file: z.string().regex(/^[\w-]+\.tar\.gz$/),
  sha256: z.string().regex(/^[0-9a-f]{64}$/),
  unpackedBytes: z.int().positive(),
  glibc: versionSchema,
  /** The newest GLIBCXX symbol version that it uses. */
  libstdcxx: versionSchema,
});

export type Bundle = z.infer<typeof manifestSchema> & { path: string; bytes: number };

export interface Shelf {
  bundles: Bundle[];
  /** Why a bundle is missing or unusable, as sentences for the user. */
  problems: string[];
}

const MANIFEST = /^warpwatch-agent-linux-\w+\.json$/;
const NO_BUNDLE_REASON = "no-bundle.txt";

async function readBundle(folder: string, name: string): Promise<Bundle> {
  const manifest = manifestSchema.safeParse(JSON.parse(await readFile(join(folder, name), "utf8")));
  if (!manifest.success) {
    throw new Error(`this release cannot read its ${manifest.error.issues[0]?.path.join(".") || "content"}`);
  }
  const path = join(folder, manifest.data.file);
  return { ...manifest.data, path, bytes: (await stat(path)).size };
}

/** Read for each request, so that a bundle copied in is served with no restart. */
export async function readShelf(folder: string): Promise<Shelf> {
  const names = await readdir(folder).catch((): string[] => []);
  const shelf: Shelf = { bundles: [], problems: [] };
  for (const name of names.filter((name) => MANIFEST.test(name)).sort()) {
    try {
      shelf.bundles.push(await readBundle(folder, name));
    } catch (error) {
      shelf.problems.push(`The bundle of ${name} is not served: ${messageOf(error)}. Build or copy it again.`);
    }
  }
  if (shelf.bundles.length === 0) {
    const reason = names.includes(NO_BUNDLE_REASON)
      ? await readFile(join(folder, NO_BUNDLE_REASON), "utf8")
      : "Build one on Linux with `npm run setup`, or copy one into dist/bundles.";
    shelf.problems.unshift(`This hub has no agent bundle to install. ${reason.trim()}`);
  }
  return shelf;
}
