import type { Role, User } from "@warpwatch/model";
import { isUniqueViolation, type Prisma, type Store, type UserRow } from "@warpwatch/store";
import { HttpProblem } from "../http/problem";
import { hashPassword } from "./passwords";
import { hashSecret, newSecret } from "./secrets";

/** With a hub's id after it: hubs that start together each print a link, and any of those works. */
const SETUP_PREFIX = "setup-token-hash:";

interface NewUser {
  name: string;
  password: string;
  role: Role;
}

export const nameKeyOf = (name: string): string => name.normalize("NFKC").toLowerCase();

export const userView = ({ id, name, role, issuer, createdAt }: UserRow): User => ({
  id,
  name,
  role,
  issuer,
  createdAt: createdAt.toISOString(),
});

export function requireLocal({ name, issuer }: { name: string; issuer?: string | null }): void {
  if (issuer) throw new HttpProblem(409, `${name} signs in through ${issuer}, and has their password and role there.`);
}

/** Holds off other changes to users until the transaction ends. */
export async function lockUsers(database: Prisma.TransactionClient): Promise<void> {
  await database.$executeRaw`LOCK TABLE users IN SHARE ROW EXCLUSIVE MODE`;
}

export class Users {
  constructor(private readonly store: Store) {}

  list(): Promise<UserRow[]> {
    return this.store.prisma.user.findMany({ orderBy: { nameKey: "asc" } });
  }

  named(name: string): Promise<UserRow | null> {
    return this.store.prisma.user.findUnique({ where: { nameKey: nameKeyOf(name) } });
  }

  async add(user: NewUser): Promise<UserRow> {
    return insert(this.store.prisma, user, await hashPassword(user.password));
  }

  /** A new password signs the user out everywhere, but for the session to keep. */
  async change(id: string, change: { role?: Role; password?: string }, keptSessionHash = ""): Promise<UserRow> {
    const passwordHash = change.password === undefined ? undefined : await hashPassword(change.password);
    return this.keepingAnAdmin(id, async (database, user) => {
      requireLocal(user);
      if (passwordHash)
        await database.session.deleteMany({ where: { userId: id, secretHash: { not: keptSessionHash } } });
      return database.user.update({ where: { id }, data: { role: change.role, passwordHash } });
    });
  }

  remove(id: string): Promise<UserRow> {
    return this.keepingAnAdmin(id, (database) => database.user.delete({ where: { id } }));
  }

  async needsSetup(): Promise<boolean> {
    return (await countAdmins(this.store.prisma)) === 0;
  }

  /** The secret of the link that creates the first admin, or null when there is one. The hub's last link lapses. */
  async newSetupToken(hubId: string): Promise<string | null> {
    if (!(await this.needsSetup())) return null;
    const token = newSecret("setup");
    const value = hashSecret(token);
    const key = SETUP_PREFIX + hubId;
    await this.store.prisma.setting.upsert({ where: { key }, create: { key, value }, update: { value } });
    return token;
  }

  async addFirstAdmin(token: string, name: string, password: string): Promise<UserRow> {
    const passwordHash = await hashPassword(password);
    return this.store.prisma.$transaction(async (database) => {
      // Two hubs' links that are used at once would otherwise both succeed.
      await lockUsers(database);
      const key = { startsWith: SETUP_PREFIX };
      const spent = await database.setting.deleteMany({ where: { key, value: { equals: hashSecret(token) } } });
      await database.setting.deleteMany({ where: { key } });
      if ((await countAdmins(database)) > 0) throw new HttpProblem(409, "This hub has an admin already. Sign in.");
      if (spent.count === 0) {
        throw HttpProblem.atField(403, "token", "is not that of the newest link, which the hub prints when it starts");
      }
      return insert(database, { name, role: "admin" }, passwordHash);
    });
  }

  private keepingAnAdmin<Result>(
    id: string,
    work: (database: Prisma.TransactionClient, user: UserRow) => Promise<Result>,
  ): Promise<Result> {
    return this.store.prisma.$transaction(async (database) => {
      // Two admins who demote each other at once would otherwise both succeed.
      await lockUsers(database);
      const user = await database.user.findUnique({ where: { id } });
      if (!user) throw HttpProblem.notFound("user", id);
      const result = await work(database, user);
      if (user.role === "admin" && !user.issuer && (await countAdmins(database)) === 0) {
        throw new HttpProblem(409, `${user.name} is the only admin with a password. Make another first.`);
      }
      return result;
    });
  }
}

/** Only local ones: they can sign in while the provider is down. */
const countAdmins = (database: Prisma.TransactionClient): Promise<number> =>
  database.user.count({ where: { role: "admin", issuer: null } });

async function insert(
  database: Prisma.TransactionClient,
  { name, role }: Omit<NewUser, "password">,
  passwordHash: string,
): Promise<UserRow> {
  try {
    return await database.user.create({ data: { name, nameKey: nameKeyOf(name), role, passwordHash } });
  } catch (error) {
    throw isUniqueViolation(error) ? HttpProblem.atField(409, "name", "is taken by another user") : error;
  }
}
