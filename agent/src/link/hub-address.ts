import { X509Certificate } from "node:crypto";
import { readFileSync, statSync } from "node:fs";
import { messageOf, UserError } from "@warpwatch/model";

export interface HubAddress {
  url: URL;
  /** Certificates to trust besides Node's own, as PEM. */
  ca: string | null;
}

const CA_FILE_BYTES = 2 ** 20;

/** The errors never repeat the text, which may be a token in the wrong place. */
export function parseHubUrl(text: string): URL {
  const url = /^https?:\/\//i.test(text) && URL.canParse(text) ? new URL(text) : null;
  if (!url) throw new UserError("--hub must be a URL that starts with http:// or https://, like http://hub:4680");
  if (url.username || url.password || url.search || url.hash) {
    throw new UserError("--hub takes only the hub's address, with no user, password, ? or #. A token goes in --token.");
  }
  return url;
}

export const shownUrl = (url: URL): string => url.href.replace(/\/+$/, "");

export function readCertificateAuthority(path: string): string {
  try {
    const file = statSync(path);
    if (!file.isFile() || file.size > CA_FILE_BYTES) throw new Error("it is not a file of at most 1 MiB");
    const pem = readFileSync(path, "utf8");
    if (!pem.includes("-----BEGIN CERTIFICATE-----")) throw new Error("it holds no certificate");
    // TLS would skip a damaged certificate in silence.
    new X509Certificate(pem);
    return pem;
  } catch (error) {
    throw new UserError(`Cannot use --ca ${path}: ${messageOf(error)}. Give the CA's certificate as a PEM file.`);
  }
}
