import { isUnavailable, type Store } from "@warpwatch/store";
import { HttpProblem } from "../http/problem";
import { hashSecret } from "./secrets";
import { nameKeyOf } from "./users";

const WINDOW_SECONDS = 300;
const LIMITS = { address: 50, pair: 10, name: 100 };

/**
 * Limits wrong passwords, in the database, so that several hubs allow no more than one. The tight limit is per name
 * and address, so that a stranger cannot cheaply lock a user out.
 */
export class GuessLimiter {
  /** Guesses are counted in turn, so that a flood of them takes one of the database's connections and not all. */
  private counting: Promise<void> = Promise.resolve();

  constructor(private readonly store: Store) {}

  /** Counts the guess before it is checked, so that many at once gain nothing, and forgives it if `check` resolves. */
  async guess<Result>(name: string, address: string, check: () => Promise<Result>): Promise<Result> {
    const { prisma } = this.store;
    // Hashed, since people type passwords where names belong.
    const keyOf = (...words: string[]): string => hashSecret(JSON.stringify(words));
    const nameKey = nameKeyOf(name);
    const keys = { address: keyOf(address), pair: keyOf(address, nameKey), name: keyOf("", "", nameKey) };
    const counted = this.counting.then(() => this.countAll(keys));
    this.counting = counted.catch(() => {});
    await counted;
    const result = await check().catch(async (error: unknown) => {
      // With the database down, nothing was guessed.
      if (isUnavailable(error)) await this.forgive(Object.values(keys));
      throw error;
    });
    await prisma.guess.deleteMany({ where: { key: keys.pair } });
    await this.forgive([keys.address, keys.name]);
    return result;
  }

  /** A row at a time, since two statements that each lock several could deadlock. */
  private async forgive(keys: string[]): Promise<void> {
    for (const key of keys) {
      await this.store.prisma.guess.updateMany({ where: { key }, data: { count: { decrement: 1 } } });
    }
  }

  private async countAll(keys: Record<keyof typeof LIMITS, string>): Promise<void> {
    await this.store.prisma.$executeRaw`
      DELETE FROM guesses WHERE key IN (SELECT key FROM guesses WHERE until <= now() FOR UPDATE SKIP LOCKED)`;
    // The address comes first, so that one which is past its limit adds no rows.
    for (const kind of ["address", "pair", "name"] as const) await this.count(keys[kind], LIMITS[kind]);
  }

  private async count(key: string, limit: number): Promise<void> {
    const [row] = await this.store.prisma.$queryRaw<{ count: number; seconds: number }[]>`
      INSERT INTO guesses (key, count, until) VALUES (${key}, 1, now() + make_interval(secs => ${WINDOW_SECONDS}))
      ON CONFLICT (key) DO UPDATE SET count = guesses.count + 1
      RETURNING count, greatest(1, ceil(extract(epoch FROM until - now())))::integer AS seconds`;
    if (!row || row.count <= limit) return;
    throw new HttpProblem(429, `Too many wrong attempts. Try again in ${row.seconds} s.`, {
      headers: { "retry-after": String(row.seconds) },
    });
  }
}
