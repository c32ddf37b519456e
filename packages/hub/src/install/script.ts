import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { shellWord } from "@warpwatch/model";
import type { Bundle } from "./bundles";

/** Only `main` runs anything, so a download that was cut short does nothing. */
const PARTS = ["common", "options", "requirements", "release", "system", "user", "install", "main"];

const CERTIFICATE = /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g;

function bundleRow({ architecture, version, file, sha256, glibc, libstdcxx, unpackedBytes }: Bundle): string {
  return [architecture, version, file, sha256, glibc, libstdcxx, Math.ceil(unpackedBytes / 1024)].join(" ");
}

/** The installer as served. It depends on nothing in the request, so that a command can pin its checksum. */
export async function renderScript(folder: string, bundles: Bundle[], caCertificate: string | null): Promise<string> {
  const parts = await Promise.all(PARTS.map((part) => readFile(join(folder, `${part}.sh`), "utf8")));
  // The installer is public, and some PEM files hold the private key beside the certificate.
  const certificates = caCertificate?.match(CERTIFICATE) ?? [];
  const head = [
    "#!/bin/sh",
    "# Installs, upgrades or removes the Warpwatch agent. --help lists the options.",
    "set -eu",
    "",
    "# Architecture, version, file, SHA-256, oldest glibc, oldest GLIBCXX, KiB when unpacked.",
    `BUNDLES=${shellWord(bundles.map(bundleRow).join("\n"))}`,
    `HUB_CA=${shellWord(certificates.join("\n"))}`,
    "",
  ];
  return [head.join("\n"), ...parts].join("\n");
}
