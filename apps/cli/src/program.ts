import { messageOf, printable, UserError, VERSION } from "@warpwatch/model";
import { Command, CommanderError } from "commander";

export interface Subcommand {
  /** Null keeps it out of the help. */
  summary: string | null;
  load(): Promise<{ define(command: Command): void }>;
}

const WRONG_CALL = 2;

/** Runs the subcommand that the arguments name, loading no other's code. */
export async function runProgram(subcommands: Record<string, Subcommand>): Promise<void> {
  const program = new Command("warpwatch")
    .description("A self-hosted dashboard for fleets of GPU machines")
    .version(VERSION)
    .exitOverride();
  const [first, second] = process.argv.slice(2);
  const wanted = first === "help" ? second : first;
  try {
    for (const [name, { summary, load }] of Object.entries(subcommands)) {
      const command = program.command(name, { hidden: summary === null }).description(summary ?? "");
      if (name === wanted) (await load()).define(command);
    }
    await program.parseAsync();
  } catch (error) {
    if (error instanceof CommanderError) process.exit(error.exitCode === 0 ? 0 : WRONG_CALL);
    if (!(error instanceof UserError)) throw error;
    console.error(`warpwatch: ${printable(messageOf(error), 2000)}`);
    process.exit(WRONG_CALL);
  }
}
