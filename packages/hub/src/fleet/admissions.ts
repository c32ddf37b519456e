import pLimit from "p-limit";

/** Each waits a turn of a busy event loop for every query. Many more would keep pages waiting for the database. */
const AT_ONCE = 32;

/** Takes agents' handshakes a few at a time, in order of arrival. One agent never holds more than one place. */
export class Admissions {
  private readonly limit = pLimit(AT_ONCE);
  private readonly lastBySecret = new Map<string, Promise<unknown>>();

  async inTurn<Result>(secret: string, admit: () => Promise<Result>): Promise<Result> {
    const join = (): Promise<Result> => this.limit(admit);
    const turn = this.lastBySecret.get(secret)?.then(join, join) ?? join();
    this.lastBySecret.set(secret, turn);
    try {
      return await turn;
    } finally {
      if (this.lastBySecret.get(secret) === turn) this.lastBySecret.delete(secret);
    }
  }
}
