import { createReadStream } from "node:fs";
import { join } from "node:path";
import { Readable } from "node:stream";
import type { Install } from "@warpwatch/model";
import { Hono } from "hono";
import { type Bundle, readShelf, type Shelf } from "./bundles";
import { installCommand } from "./command";
import { renderScript } from "./script";

export interface InstallerOptions {
  packageRoot: string;
  /** Where an operator adds bundles, since an installed package is read-only. */
  bundlesFolder?: string;
  /** PEM text that hosts must trust to reach this hub: a private CA, or its self-signed certificate. */
  caCertificate: string | null;
}

const LOOPBACK = /^(localhost|.+\.localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1?\])$/;

function addressNotes(hubUrl: string): string[] {
  const { hostname, protocol } = new URL(hubUrl);
  if (LOOPBACK.test(hostname)) {
    return [
      `Only the hub's own machine can reach ${hubUrl}. For other hosts, open the hub at an address that they ` +
        "can reach, or start it with --public-url.",
    ];
  }
  return protocol === "http:" ? ["This address has no TLS: the token and the samples travel unencrypted."] : [];
}

const bundleNote = ({ architecture, glibc, libstdcxx }: Bundle): string =>
  `Runs on Linux ${architecture} with glibc ${glibc} or later and libstdc++ with GLIBCXX_${libstdcxx}.`;

/** Serves the agent's installer and bundles, and writes the commands that fetch them. */
export class Installer {
  /** Public: a host that is being added has nothing to sign in with. */
  readonly routes = new Hono();

  constructor(private readonly options: InstallerOptions) {
    this.routes.get("/agent.sh", async (context) => {
      const { bundles } = await this.shelf();
      return context.text(await this.script(bundles), 200, { "cache-control": "no-store" });
    });
    this.routes.get("/:file", async (context) => {
      const bundle = (await this.shelf()).bundles.find(({ file }) => file === context.req.param("file"));
      if (!bundle) return context.notFound();
      const headers = {
        "cache-control": "no-store",
        "content-type": "application/gzip",
        "content-length": String(bundle.bytes),
      };
      // Hono drops the body of an answer to HEAD unread, which would leave the file open.
      if (context.req.method === "HEAD") return context.body(null, 200, headers);
      return new Response(Readable.toWeb(createReadStream(bundle.path)) as ReadableStream, { headers });
    });
  }

  async commands({ hubUrl: givenUrl, token }: { hubUrl: string; token: string }): Promise<Install> {
    const hubUrl = givenUrl.replace(/\/+$/, "");
    const { bundles, problems } = await this.shelf();
    const notes = [...problems, ...addressNotes(hubUrl), ...bundles.map(bundleNote)];
    if (bundles.length === 0) return { systemCommand: null, userCommand: null, hubUrl, notes };
    const hasPrivateCa = this.options.caCertificate !== null;
    const command = installCommand({ hubUrl, token, script: await this.script(bundles), hasPrivateCa });
    return { systemCommand: `${command} --system`, userCommand: `${command} --user`, hubUrl, notes };
  }

  private shelf(): Promise<Shelf> {
    return readShelf(join(this.options.packageRoot, "dist/bundles"), this.options.bundlesFolder);
  }

  private script(bundles: Bundle[]): Promise<string> {
    return renderScript(join(this.options.packageRoot, "agent/bundle/installer"), bundles, this.options.caCertificate);
  }
}
