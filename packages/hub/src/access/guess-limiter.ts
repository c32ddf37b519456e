import { isUnavailable } from "@warpwatch/store";
import { RateLimiterMemory, RateLimiterRes } from "rate-limiter-flexible";
import { HttpProblem } from "../http/problem";
import { nameKeyOf } from "./users";

const WINDOW_SECONDS = 300;

/** Limits wrong passwords. The tight limit is per name and address, so that a stranger cannot cheaply lock a user out. */
export class GuessLimiter {
  private readonly perPair = new RateLimiterMemory({ points: 10, duration: WINDOW_SECONDS });
  private readonly perAddress = new RateLimiterMemory({ points: 50, duration: WINDOW_SECONDS });
  private readonly perName = new RateLimiterMemory({ points: 100, duration: WINDOW_SECONDS });

  /** Counts the guess before it is checked, so that many at once gain nothing, and forgives it if `check` resolves. */
  async guess<Result>(name: string, address: string, check: () => Promise<Result>): Promise<Result> {
    const nameKey = nameKeyOf(name);
    const pair = `${address} ${nameKey}`;
    try {
      await this.perAddress.consume(address);
      await this.perPair.consume(pair);
      await this.perName.consume(nameKey);
    } catch (refusal) {
      if (!(refusal instanceof RateLimiterRes)) throw refusal;
      const seconds = String(Math.ceil(refusal.msBeforeNext / 1000));
      throw new HttpProblem(429, `Too many wrong attempts. Try again in ${seconds} s.`, {
        headers: { "retry-after": seconds },
      });
    }
    const result = await check().catch(async (error: unknown) => {
      // With the database down, nothing was guessed.
      if (isUnavailable(error)) {
        await Promise.all([this.perAddress.reward(address), this.perPair.reward(pair), this.perName.reward(nameKey)]);
      }
      throw error;
    });
    await Promise.all([this.perAddress.reward(address), this.perPair.delete(pair), this.perName.reward(nameKey)]);
    return result;
  }
}
