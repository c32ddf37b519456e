const set = (words: string): Set<string> => new Set(words.split(/\s+/));

/** Also as the end of a longer word, as in PGPASSWORD and authtoken. */
const SECRET_ENDING =
  /(?:passw(?:or)?d|passphrase|secret|token|(?:api|access|secret|private|auth|hf|openai|wandb)key)s?$/;
const SECRET_LAST_WORDS = set(
  "key pass pwd pw pat auth authorization bearer cookie credential credentials creds sig signature dsn webhook jwt sas ngrok hft dbpass",
);
/** Secret wherever they stand in a name, unless it ends in one of POINTERS. */
const ALWAYS_SECRET = set("password passwd passphrase secret apikey");
const POINTERS = set("file path dir name env stdin length store");
/** "tokens" and "keys" are counts and lists, except after these. */
const GRANTS = set("api auth access secret private bearer");
/** Beside one of these, "token" and "key" are secret anywhere in a name, as in HF_TOKEN_READ. */
const ISSUERS = set("api auth access hf huggingface hub wandb openai anthropic github gitlab");
/** The name of a number, as in --max_new_token and --num_pass. */
const MEASURE = /^-*(?:max|min|num|n|d|dim)[_-]/;

/** Words that, just before the last, give it an everyday meaning in machine learning. */
const HARMLESS_BEFORE = new Map([
  [
    "token",
    set(`eos bos eot eod pad unk sep cls mask stop start end special per max next image placeholder
      class instance initializer modifier`),
  ],
  [
    "key",
    set(`sort text input output label target prompt metric primary cache public column dataset image json
      checkpoint ckpt task question answer response context content caption`),
  ],
  ["pass", set("forward backward first second single multi one two low high")],
]);

const isBesideIssuer = (words: string[], at: number): boolean =>
  ISSUERS.has(words[at - 1] ?? "") || ISSUERS.has(words[at + 1] ?? "");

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
  if (words.some((word, at) => /^(?:token|key)$/.test(word) && isBesideIssuer(words, at))) return true;
  if (MEASURE.test(name)) return false;
  if (last === "tokens" || last === "keys") return GRANTS.has(before);
  if (HARMLESS_BEFORE.get(last)?.has(before)) return false;
  return SECRET_LAST_WORDS.has(last) || SECRET_ENDING.test(last);
}
