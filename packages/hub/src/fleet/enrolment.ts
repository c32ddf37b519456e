import { type Hello, type Labels, labelsSchema } from "@warpwatch/model";
import { type EnrolmentTokenRow, type HostRow, isUniqueViolation, type Prisma, type Store } from "@warpwatch/store";
import { hashSecret } from "../access/secrets";
import { parseOrRefuse } from "../http/problem";
import { SocketRefusal } from "../http/sockets";

interface Declared {
  name: string;
  labels: Labels;
}

export interface EnrolmentParts {
  store: Store;
  hubId: string;
  /** Lets the hub's own agent in, with no row in the list of tokens. */
  ownToken: string;
  /** Whether some other agent than the one saying hello is reporting as this host now. */
  rivalOf(row: HostRow, hello: Hello): Promise<"none" | "certain" | "possible">;
}

const NEW_TOKEN = "Make a new one with Add host on the hub's fleet page.";

export const retiredRefusal = (name: string): SocketRefusal =>
  new SocketRefusal(
    "retired",
    `The host ${name} is retired. Restore it under Settings on the hub, then start the agent.`,
  );

export const unknownHostRefusal = (): SocketRefusal =>
  new SocketRefusal(
    "unknown-secret",
    "The hub does not know this host: it is new or was deleted. Give --token an enrolment token from Add host on the hub's fleet page.",
  );

/** Decides which host an agent is, and records it: a known one, a reimaged one, or a new one. */
export class Enrolment {
  constructor(private readonly parts: EnrolmentParts) {}

  async admit(hello: Hello): Promise<HostRow> {
    const secretHash = hashSecret(hello.secret);
    const known = await this.parts.store.prisma.host.findUnique({ where: { secretHash } });
    try {
      return await (known ? this.welcomeBack(known, hello) : this.enrol(hello, secretHash));
    } catch (error) {
      throw isUniqueViolation(error) ? nameTaken(hello.name) : error;
    }
  }

  private async welcomeBack(row: HostRow, hello: Hello): Promise<HostRow> {
    const declared = row.declared as unknown as Declared;
    // A machine may be renamed or get new parts, but one with both is another machine.
    const stranger =
      hello.name !== declared.name &&
      hello.hardware.length > 0 &&
      row.hardware.length > 0 &&
      !sharesHardware(row, hello);
    const rival = stranger ? "certain" : await this.parts.rivalOf(row, hello);
    if (rival !== "none") {
      const message = `This agent's state was copied from ${row.name}, which is another machine or is reporting now. Start it with --token and a name of its own to enrol it separately.`;
      throw new SocketRefusal(rival === "certain" ? "clone" : "unavailable", message, rival === "possible");
    }
    if (row.retiredAt) throw retiredRefusal(row.name);
    const labels = followDeclaration(row.labels as Labels, declared.labels, hello.labels);
    const [updated] = await this.parts.store.prisma.host.updateManyAndReturn({
      where: { id: row.id, secretHash: row.secretHash, retiredAt: null, labels: { equals: row.labels as Labels } },
      data: { ...this.fieldsOf(hello, labels), hardware: hello.hardware.length > 0 ? hardwareOf(hello) : undefined },
    });
    // Asking after a rival can take seconds. A host that was labelled, retired or deleted meanwhile is judged afresh.
    return updated ?? this.admit(hello);
  }

  private async enrol(hello: Hello, secretHash: string): Promise<HostRow> {
    const { store, rivalOf } = this.parts;
    const token = await this.validToken(hello.enrolmentToken);
    const namesakes = await store.prisma.host.findMany({
      where: { name: hello.name },
      orderBy: { enrolledAt: "desc" },
    });
    const inService = namesakes.find(({ retiredAt }) => retiredAt === null);
    const former = (inService ? [inService] : namesakes).find((row) => sharesHardware(row, hello));
    if (inService && !former) throw nameTaken(hello.name);
    const rival = former ? await rivalOf(former, hello) : "none";
    if (rival !== "none") {
      const message = `Another agent is reporting as ${hello.name} now (a hub watches its own machine by default). Stop it, or choose another --name.`;
      throw new SocketRefusal(rival === "certain" ? "name-taken" : "unavailable", message, rival === "possible");
    }
    const labels = { ...(former?.labels as Labels), ...hello.labels, ...(token?.labels as Labels) };
    const data = {
      ...this.fieldsOf(hello, labels),
      secretHash,
      hardware: hardwareOf(hello),
      enrolmentTokenId: token?.id ?? null,
    };
    return store.prisma.$transaction(async (database) => {
      if (token) await spend(database, token);
      if (!former) return database.host.create({ data: { ...data, simulated: hello.simulated } });
      return database.host.update({ where: { id: former.id }, data: { ...data, retiredAt: null } });
    });
  }

  /** Null stands for the hub's own token. */
  private async validToken(secret: string | null): Promise<EnrolmentTokenRow | null> {
    if (!secret) throw unknownHostRefusal();
    const secretHash = hashSecret(secret);
    if (secretHash === hashSecret(this.parts.ownToken)) return null;
    const token = await this.parts.store.prisma.enrolmentToken.findUnique({ where: { secretHash } });
    if (!token)
      throw badToken(secret.startsWith("wwa_") ? "is an API token, which adds no hosts" : "is wrong or was revoked");
    if (token.expiresAt <= new Date()) throw badToken(`expired at ${token.expiresAt.toISOString()}`);
    if (token.maxUses !== null && token.uses >= token.maxUses) throw badToken("is used up");
    return token;
  }

  private fieldsOf(hello: Hello, labels: Labels): Omit<Prisma.HostCreateManyInput, "secretHash"> {
    return {
      name: hello.name,
      activeName: hello.name,
      labels: parseOrRefuse(labelsSchema, labels, "labels"),
      declared: { name: hello.name, labels: hello.labels } satisfies Declared,
      agentVersion: hello.agentVersion,
      bootId: hello.bootId,
      ownerHubId: this.parts.hubId,
    };
  }
}

/** The check and the count are one statement, so that hosts enrolling together cannot exceed the limit. */
async function spend(database: Prisma.TransactionClient, { id, maxUses }: EnrolmentTokenRow): Promise<void> {
  const { count } = await database.enrolmentToken.updateMany({
    where: { id, uses: maxUses === null ? undefined : { lt: maxUses } },
    data: { uses: { increment: 1 } },
  });
  if (count === 0) throw badToken("is used up");
}

/** Applies only what the agent changed since it last connected, so that edits made on the hub last. */
function followDeclaration(current: Labels, before: Labels, now: Labels): Labels {
  const dropped = (key: string, value: string): boolean => !Object.hasOwn(now, key) && before[key] === value;
  return Object.fromEntries([
    ...Object.entries(current).filter(([key, value]) => !dropped(key, value)),
    ...Object.entries(now).filter(([key, value]) => before[key] !== value),
  ]);
}

/** Given a bare list, Prisma would compile and keep a query for each host. */
const hardwareOf = ({ hardware }: Hello): { set: string[] } => ({ set: hardware });

const sharesHardware = (row: HostRow, hello: Hello): boolean => row.hardware.some((id) => hello.hardware.includes(id));

const badToken = (why: string): SocketRefusal =>
  new SocketRefusal("bad-token", `The enrolment token ${why}. ${NEW_TOKEN}`);

const nameTaken = (name: string): SocketRefusal =>
  new SocketRefusal(
    "name-taken",
    `Another machine is named ${name}. Choose another --name, or retire the old host on the hub.`,
  );
