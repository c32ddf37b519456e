import { createInterface } from "node:readline/promises";
import { Writable } from "node:stream";
import { limits, UserError } from "@warpwatch/model";

/** From the terminal without echo, or the first line of standard input; never from the arguments, which others can see. */
export async function readPassword(): Promise<string> {
  if (!process.stdin.isTTY) return firstLine();
  const silent = new Writable({ write: (_chunk, _encoding, done) => done() });
  const terminal = createInterface({ input: process.stdin, output: silent, terminal: true });
  terminal.on("SIGINT", () => process.exit(130));
  const ask = async (prompt: string): Promise<string> => {
    process.stderr.write(prompt);
    const typed = await terminal.question("").catch(() => null);
    process.stderr.write("\n");
    if (typed === null) throw new UserError("No password was given. Nothing was changed.");
    return typed;
  };
  try {
    const password = await ask("New password: ");
    if (password !== (await ask("Again: "))) throw new UserError("The two passwords differ. Nothing was changed.");
    return password;
  } finally {
    terminal.close();
  }
}

async function firstLine(): Promise<string> {
  let text = "";
  for await (const chunk of process.stdin.setEncoding("utf8")) {
    text += chunk;
    if (text.includes("\n") || text.length > limits.passwordLength.max) break;
  }
  return text.replace(/^\ufeff/, "").split(/\r?\n/)[0] ?? "";
}
