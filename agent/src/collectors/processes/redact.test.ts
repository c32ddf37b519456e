import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { REDACTED, redactCommand } from "./redact";

const secret = fc.stringMatching(/^[A-Za-z0-9]{12,40}$/).map((text) => `Zq${text}`);
const secretName = fc.constantFrom(
  ...["api-key", "api_key", "apiKey", "password", "db.passwd", "token", "hf_token", "HF_TOKEN", "client-secret"],
  ...["AWS_SECRET_ACCESS_KEY", "PGPASSWORD", "wandb-key", "ServerApp.token", "authtoken", "api-keys", "TOKEN2"],
  ...["HF_TOKEN_READ", "OPENAI_API_KEY_PROD", "token_hf", "wandbkey", "jwt", "ngrok", "hft", "N8N_ENCRYPTION_KEY"],
);

/** The ways in which a named secret reaches a command line. */
const spellings: ((name: string, value: string) => string[])[] = [
  (name, value) => [`--${name}`, value],
  (name, value) => [`--${name}`, `-${value}`],
  (name, value) => [`--${name}`, `two ${value}`],
  (name, value) => [`--${name}=${value}`],
  (name, value) => [`${name}=a b;${value}`],
  (name, value) => [`--env=${name}=${value}`],
  (name, value) => ["-H", `X-${name}: ${value}`],
  (name, value) => [`https://example.org/a?b=1&${name}=${value}`],
  (name, value) => ["sh", "-c", `run --${name} ${value} --after`],
  (name, value) => ["sh", "-c", `run --${name} \\\n  ${value} --after`],
  (name, value) => ["sh", "-c", `export ${name}='a ${value}'; run`],
  (name, value) => ["sh", "-c", `run --${name}="a \\" ${value}" --after`],
  (name, value) => ["sh", "-c", `run --${name} 'a'"${value}"`],
  (name, value) => ["sh", "-c", `run --${name} a"b ${value}"`],
  (name, value) => [JSON.stringify({ lr: 1, [name]: `a ${value}` })],
  (name, value) => [JSON.stringify({ [name]: [value, value] }, null, 2)],
  (name, value) => [JSON.stringify(JSON.stringify({ [name]: `a ${value}` }))],
  (name, value) => [JSON.stringify({ args: [`--${name}`, value] })],
  (name, value) => [`{'${name}': '${value}'}`],
  (name, value) => ["-c", `import os; os.environ["${name}"] = "${value}"`],
  (name, value) => ["--model_args", `use_auth_token=True,${name}=${value}`],
  (_, value) => ["vllm", "--api-key", "first", value, value],
  (_, value) => ["--opts", "WANDB.API_KEY", value],
  (_, value) => [`https://api.telegram.org/bot123456789:AA${value}${value}abcdefgh/sendMessage`],
  (_, value) => ["ffmpeg", `rtmp://live.example.org/live2/${value}`],
  (_, value) => [`postgres://user:${value}@db/name`],
  (_, value) => [`s3://user:a/b@${value}@bucket`],
  (_, value) => [`https://${value}@example.org/repo.git`],
  (_, value) => ["-H", `Authorization: Bearer ${value}`],
  (_, value) => ["sh", "-c", `curl -H "Authorization: Basic ${value}" example.org`],
  (_, value) => ["curl", "-u", `user:${value}`],
  (_, value) => ["sshpass", "-p", value],
  (_, value) => ["mysql", "-u", "root", `-p${value}`],
  (_, value) => ["wandb", "login", `${value}abcdefgh`],
  (_, value) => [`-----BEGIN RSA PRIVATE KEY-----\n${value}\n-----END RSA PRIVATE KEY-----`],
  (_, value) => [`eyJhbGciOiJIUzI1.${value}.abc`],
  ...["sk-proj-", "hf_", "ghp_", "glpat-", "xoxb-", "nvapi-"].map((prefix) => (_: string, value: string) => [
    `${prefix}${value}abcdefgh`,
  ]),
];

const ordinary = [
  ...["--max-tokens 512", "--tokenizer gpt2", "--num_key_value_heads 8", "--max_new_tokens=64", "--eos_token </s>"],
  ...["--pad-token-id 0", "--text-key content", "--use_auth_token True", "--token-file /run/secrets/hf", "--keys a,b"],
  ...["--password-file=/etc/pw", "--revision 8c1a3f0e9b7d4c2a1f6e5d4c3b2a19087f6e5d4c", "--passes 3", "--author ada"],
  ...["/data/secrets/sk-learn/task-0123456789abcdef0123/train.py", "TOKENIZERS_PARALLELISM=false", "-u train.py"],
  ...["--url http://host:8080/v1/@latest", "--user 1000:1000", '{"max_tokens":5,"monkey":"x"}', "--no-auth serve"],
  ...["meta-llama/Llama-3.1-8B", "--secret --port 1", "/usr/lib/xorg/Xorg vt2", "--tokens-per-sample=2048"],
  ...["--max_new_token 64", "--num_pass 3", "--d_key 64", "--class_token dog", "--checkpoint_key teacher"],
  ...["-auth /run/user/1000/gdm/Xauthority", "--password-store=basic", "use_auth_token=True,dtype=bfloat16"],
];
const ordinaryWords = fc.array(fc.constantFrom(...ordinary)).map((parts) => parts.flatMap((part) => part.split(" ")));

describe("redactCommand", () => {
  test.for(spellings.map((spell) => [spell("NAME", "VALUE").join(" "), spell] as const))("hides %j", ([, spell]) => {
    fc.assert(
      fc.property(ordinaryWords, secretName, secret, (others, name, value) => {
        const line = redactCommand(["python", ...others, ...spell(name, value), ...others]);
        expect(line).not.toContain(value);
        expect(line).toContain(REDACTED);
      }),
      { numRuns: 50 },
    );
  });

  test("leaves ordinary arguments as they are, also inside a script", () => {
    fc.assert(
      fc.property(ordinaryWords, (words) => {
        expect(redactCommand(words)).toBe(words.join(" "));
        expect(redactCommand(["sh", "-c", words.join(" ")])).toBe(`sh -c ${words.join(" ")}`);
      }),
    );
  });

  test.for([
    [["vllm", "--api-key", "abc", "--port", "8000"], "vllm --api-key [redacted] --port 8000"],
    [["vllm", "--api-key", "abc", "def"], "vllm --api-key [redacted] def"],
    [["bash", "-lc", "HF_TOKEN=abc python train.py"], "bash -lc HF_TOKEN=[redacted] python train.py"],
    [['{"token":"abc","lr":0.1}'], '{"token":[redacted],"lr":0.1}'],
    [["https://x-access-token:abc@example.org/r.git"], "https://[redacted]@example.org/r.git"],
  ] as const)("keeps what surrounds the secret in %j", ([words, line]) => {
    expect(redactCommand(words)).toBe(line);
  });

  // Sixteen times what is ever read of a command, and enough for quadratic work to outlast the test's deadline.
  test.for(["a", "a-", "://", "://a:", "eyJ", "token=", 'token="', "--token ", "\\", " ", "-u ", "login ", "key:["])(
    "gets through 256 KiB of %j",
    (piece) => {
      expect(redactCommand(["run", `x ${piece.repeat(2 ** 18 / piece.length)}`])).toMatch(/^run x /);
    },
  );
});
