import { isSecretName } from "./secret-names";

// Anyone on a host chooses its command lines, so each pattern here is bounded or can start only at a word's start.

export const REDACTED = "[redacted]";

const TOKEN_PREFIXES = [
  ...["sk-", "[sr]k_(?:live|test)_", "gh[pousr]_", "github_pat_", "glpat-", "xox[a-z]-", "AIza", "ya29\\."],
  ...["nvapi-", "wandb_v1_", "pypi-Ag", "tskey-", "hvs\\.", "dckr_pat_", "gsk_"],
].join("|");

/** What is a secret by its shape or its neighbours. Each pattern's group stays. */
const SHAPES = [
  /()-----BEGIN [A-Z ]{0,32}PRIVATE KEY-----.*?(?:-----END [A-Z ]{0,32}PRIVATE KEY-----|$)/gs,
  // A password in a URL may hold a slash; a port is followed by one.
  /(:\/\/)(?:[^\s/]+|[^\s/:]{0,256}:(?!\d+\/)\S{1,256}?)(?=@)/g,
  /(hooks\.slack\.com\/services\/|discord(?:app)?\.com\/api\/webhooks\/)[\w/-]+/g,
  new RegExp(`()(?<![\\w-])(?:${TOKEN_PREFIXES})[\\w-]{16,}`, "g"),
  /()(?<![\w-])(?:(?:hf|npm|r8)_[A-Za-z\d]{20,}|A[KS]IA[A-Z\d]{16}|eyJ[\w-]{8,}\.[\w-]+\.[\w-]*)/g,
  // A Telegram bot's token, and the key that ends a live stream's address.
  /((?<!\d)\d{8,12}:)AA[\w-]{30,}/g,
  /(\brtmps?:\/\/[^\s/]{1,256}\/[^\s/]{1,256}\/)[^\s"']+/g,
  /(\bbearer )[\w.~+/=-]{8,}/gi,
  /((?:^|\s)(?:-u ?|--user[ =])["']?[^\s:]{1,256}:)(?!\d+(?:\s|$))[^\s"']+/g,
  /(\bsshpass -p ?|\b(?:mysql|mariadb)\b.{0,256}? -p|\blogin\b.{0,256}? -p |\bredis-cli\b.{0,256}? -a )\S+/g,
  // vLLM takes several keys after one flag.
  /(--api[_-]keys? \[redacted\] )\w[\w-]{11,}(?: \w[\w-]{11,})*(?!\S)/g,
  /(\bwandb login (?:--\w{1,16} )?)[\w-]{20,}/g,
];

const NAME = /[\w.-]+/g;
const ASSIGNS = /\\{0,3}(?:["']\]?)?\s{0,8}[=:]\s{0,8}(?:(?:bearer|basic|token) )?/iy;
/** Space, perhaps over a continued line, or the comma between two items of a quoted list. */
const FOLLOWS_FLAG = /(?:(?:\s|\\\n)+|["'], ?)(?=\S)(?!["']?--|\\\n)/y;
/** A list, a string in escaped or plain quotes, or a word. One that is never closed runs to the end. */
const VALUE = /\[[^\]]*\]?|\\+".*?(?:\\+"|$)|"(?:\\.|[^"])*"?|'[^']*'?|(?:\\.|(?<=\w)(["'])\w[^"']{0,256}\1|\S)+/sy;
/** What a shell would join to a quoted value. */
const REST_OF_WORD = /(?![,;&|)}\]])(?:'[^'\s]*'|\S)*/y;
/** A switch, perhaps with more settings after it, or the path of a file that holds the secret. */
const HARMLESS = /^(?:(?:true|false|none|null)(?:[,}]*$|,[\w.-]+=)|\/(?:etc|home|run|tmp|var)\/[\w./-]+$)/i;
/** A flag, or a setting that yacs and its kin take as two words. */
const TAKES_VALUE = /^(?:--?[\w.-]+|[A-Z_]+(?:\.[A-Z_]+)+)$/;

function matchAt(pattern: RegExp, text: string, position: number): string {
  pattern.lastIndex = position;
  return pattern.exec(text)?.[0] ?? "";
}

/** Removes the values of secret names inside a script, a URL's query or JSON. */
function redactValues(text: string): string {
  let result = "";
  let copied = 0;
  for (const { 0: name, index } of text.matchAll(NAME)) {
    if (index < copied) continue;
    const nameEnd = index + name.length;
    const joint = matchAt(ASSIGNS, text, nameEnd) || (name[0] === "-" ? matchAt(FOLLOWS_FLAG, text, nameEnd) : "");
    if (!joint || !isSecretName(name)) continue;
    const start = nameEnd + joint.length;
    const value = matchAt(VALUE, text, start);
    if (!value || HARMLESS.test(value)) continue;
    result += text.slice(copied, start) + REDACTED;
    copied = start + value.length + matchAt(REST_OF_WORD, text, start + value.length).length;
  }
  return result + text.slice(copied);
}

function redactArgument(argument: string, previous: string): string {
  if (HARMLESS.test(argument)) return redactValues(argument);
  if (TAKES_VALUE.test(previous) && isSecretName(previous) && !argument.startsWith("--")) return REDACTED;
  // Unless the argument is a script, all that follows its name is the value, spaces included.
  const [named, name = ""] = /^\+{0,2}([\w.-]+)(?:=|: )/.exec(argument) ?? [];
  if (!named || !isSecretName(name) || /^-[a-z]{0,3}c$/.test(previous)) return redactValues(argument);
  return HARMLESS.test(argument.slice(named.length)) ? redactValues(argument) : named + REDACTED;
}

/** The arguments as one line, without what looks like a secret. Cut it afterwards, never before. */
export function redactCommand(words: readonly string[]): string {
  const line = words.map((word, position) => redactArgument(redactShapes(word), words[position - 1] ?? "")).join(" ");
  return redactShapes(line);
}

function redactShapes(text: string): string {
  return SHAPES.reduce((rest, shape) => rest.replace(shape, `$1${REDACTED}`), text);
}
