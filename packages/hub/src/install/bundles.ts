import { readdir, readFile, stat } from "node:fs/promises";
import { join } from "node:path";
import { messageOf, VERSION } from "@warpwatch/model";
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
  /** Why a bundle is missing, unusable or out of date, as sentences for the user. */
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

async function addFolder(shelf: Shelf, folder: string): Promise<void> {
  const names = await readdir(folder).catch((error): string[] => {
    if (error.code !== "ENOENT") shelf.problems.push(`No bundle in ${folder} is served: ${messageOf(error)}.`);
    return [];
  });
  for (const name of names.filter((name) => MANIFEST.test(name)).sort()) {
    try {
      const bundle = await readBundle(folder, name);
      if (!shelf.bundles.some(({ architecture }) => architecture === bundle.architecture)) shelf.bundles.push(bundle);
    } catch (error) {
      shelf.problems.push(`The bundle of ${name} is not served: ${messageOf(error)}. Build or copy it again.`);
    }
  }
}

/** Read for each request, so that a bundle copied in is served with no restart. An added one replaces the package's. */
export async function readShelf(packaged: string, added?: string): Promise<Shelf> {
  const shelf: Shelf = { bundles: [], problems: [] };
  if (added) await addFolder(shelf, added);
  await addFolder(shelf, packaged);
  for (const { path, version } of shelf.bundles.filter(({ version }) => version !== VERSION)) {
    shelf.problems.push(`${path} installs agent ${version}, and this hub is ${VERSION}. Replace or remove it.`);
  }
  if (shelf.bundles.length === 0) {
    const reason = await readFile(join(packaged, NO_BUNDLE_REASON), "utf8").catch(
      () => "Build one on Linux with `npm run setup`.",
    );
    shelf.problems.unshift(
      `This hub has no agent bundle to install. ${reason.trim()} Bundles go in ${added ?? packaged}.`,
    );
  }
  return shelf;
}
