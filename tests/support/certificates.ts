import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { scratchFolder } from "./processes";

/** A certificate for two days, self-signed unless `args` for `openssl req` name a CA. Gives the files' paths. */
export function certificate(name: string, ...args: string[]) {
  const folder = scratchFolder();
  const [cert, key] = [join(folder, "cert.pem"), join(folder, "key.pem")];
  const fresh = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2".split(" ");
  execFileSync("openssl", [...fresh, "-subj", `/CN=${name}`, "-keyout", key, "-out", cert, ...args], { stdio: "pipe" });
  return { cert, key };
}
