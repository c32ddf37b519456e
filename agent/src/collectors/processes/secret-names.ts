const set = (words: string): Set<string> => new Set(words.split(" "));

/** Also as the end of a longer word, as in PGPASSWORD and authtoken. */
const SECRET_ENDING = /(?:passw(?:or)?d|passphrase|secret|token|(?:api|access|secret|private|auth)key)s?$/;
const SECRET_LAST_WORDS = set(
  "key pass pwd pw pat auth authorization bearer cookie credential credentials creds sig signature dsn webhook",
);
/** Secret wherever they stand in a name, unless it ends in one of POINTERS. */
const ALWAYS_SECRET = set("password passwd passphrase secret apikey");
const POINTERS = set("file path dir name env stdin length");
/** "tokens" and "keys" are counts and lists, except after these. */
const GRANTS = set("api auth access secret private bearer");

/** Words that, just before the last, give it an everyday meaning in machine learning. */
const HARMLESS_BEFORE = new Map([
  ["token", set("eos bos eot eod pad unk sep cls mask stop start end special per max next image placeholder")],
  ["key", set("sort text input output label target prompt metric primary cache public column dataset image json")],
  ["pass", set("forward backward first second single multi one two low high")],
]);

/** Whether a flag, variable, header or JSON field with this name holds a secret. */
export function isSecretName(name: string): boolean {
  const words = name
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .toLowerCase()
    .split(/[^a-z]+/)
    .filter(Boolean);
  const last = words.at(-1) ?? "";
  const before = words.at(-2) ?? "";
  if (POINTERS.has(last) || words[0] === "no") return false;
  if (words.some((word) => ALWAYS_SECRET.has(word))) return true;
  if (last === "tokens" || last === "keys") return GRANTS.has(before);
  if (HARMLESS_BEFORE.get(last)?.has(before)) return false;
  return SECRET_LAST_WORDS.has(last) || SECRET_ENDING.test(last);
}
