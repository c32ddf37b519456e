import { createHash } from "node:crypto";
import { shellWord } from "@warpwatch/model";

export interface CommandParts {
  hubUrl: string;
  token: string;
  /** The installer that the hub serves. */
  script: string;
  hasPrivateCa: boolean;
}

/**
 * The line to copy, less its last option. `echo` is built into every shell, so the token is no process's argument,
 * and all else happens in a child shell, so the user's own is left as it was and options can be appended.
 */
export function installCommand({ hubUrl, token, script, hasPrivateCa }: CommandParts): string {
  const checksum = createHash("sha256").update(script).digest("hex");
  // The host cannot know a private CA yet. The checksum vouches for the installer, which carries the CA.
  const curl = hasPrivateCa && hubUrl.startsWith("https:") ? "curl -fsSk" : "curl -fsS";
  const steps = [
    "f=$(mktemp)",
    'trap "rm -f \\"\\$f\\"" EXIT',
    `${curl} -m 60 --noproxy "*" -o "$f" "$2/install/agent.sh"`,
    's=$(sha256sum <"$f")',
    `if [ "$s" = "${checksum}  -" ]; then sh "$f" "$@"; ` +
      'else echo "The installer has another checksum. Copy a new command from the hub." >&2; exit 2; fi',
  ];
  return `echo ${shellWord(token)} | sh -c ${shellWord(steps.join(" && "))} sh --hub ${shellWord(hubUrl)}`;
}
