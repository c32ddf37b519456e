import { AuditLog, parseOrRefuse, requireLocal, Users, userView } from "@warpwatch/hub";
import { nameSchema, passwordSchema, type Role, roles, UserError } from "@warpwatch/model";
import { openStore } from "@warpwatch/store";
import type { Command } from "commander";
import { flag } from "../flags";
import { dataFlag } from "../hub/flags";
import { readPassword } from "../hub/read-password";
import { databaseNameOf, storeOptionsOf } from "../hub/store-options";

const PASSWORD_HELP = "\nThe password is asked for, or read from standard input.";

type Audit = (action: string, target: string, details: Record<string, unknown>) => Promise<void>;

export function define(command: Command): void {
  command.addOption(dataFlag()).configureHelp({ showGlobalOptions: true });

  const dataFolder = (): string => command.opts<{ data: string }>().data;

  /** Works whether or not the hub is running. */
  async function withUsers(work: (users: Users, audit: Audit) => Promise<string>): Promise<void> {
    const options = storeOptionsOf(dataFolder());
    const store = await openStore({ ...options, attach: true });
    const audit: Audit = (action, target, details) =>
      new AuditLog(store, options.log).record({
        actorKind: "local",
        actor: "command line",
        action,
        route: null,
        target,
        details,
      });
    try {
      console.log(await work(new Users(store), audit));
    } finally {
      await store.close();
    }
  }

  command
    .command("list")
    .description("List the users")
    .addOption(flag("--json", "print JSON"))
    .action(({ json }: { json?: boolean }) =>
      withUsers(async (users) => {
        const items = (await users.list()).map(userView);
        if (json) return JSON.stringify({ items }, null, 2);
        return (
          items
            .map(({ role, name, issuer }) => `${role.padEnd(10)}${name}${issuer ? `, from ${issuer}` : ""}`)
            .join("\n") || "No users yet."
        );
      }),
    );

  command
    .command("add <name>")
    .description("Add a user")
    .addOption(flag("--role <role>", "what the user may do").choices(roles).default("viewer"))
    .addHelpText("after", PASSWORD_HELP)
    .action((typedName: string, { role }: { role: Role }) =>
      withUsers(async (users, audit) => {
        const name = parseOrRefuse(nameSchema, typedName, "name");
        await users.add({ name, role, password: await newPassword() });
        await audit("Add a user", name, { role });
        return `Added ${name} as ${role}, in ${databaseNameOf(dataFolder())}.`;
      }),
    );

  command
    .command("reset-password <name>")
    .description("Set a user's password, and sign them out everywhere")
    .addHelpText("after", PASSWORD_HELP)
    .action((name: string) =>
      withUsers(async (users, audit) => {
        const user = await users.named(name);
        if (!user)
          throw new UserError(
            `There is no user ${name} in ${databaseNameOf(dataFolder())}. See them with: warpwatch user list`,
          );
        requireLocal(user);
        await users.change(user.id, { password: await newPassword() });
        await audit("Reset a user's password", user.name, {});
        return `Changed the password of ${user.name}, who is signed out everywhere.`;
      }),
    );
}

const newPassword = async (): Promise<string> => parseOrRefuse(passwordSchema, await readPassword(), "password");
