// PGlite is one session. pglite-socket shares it message by message, so one connection's Bind can meet another's
// Parse. Here a connection has the session for a whole request, and keeps it until its transaction ends.

/** @typedef {import("node:net").Socket} Socket */

const SYNC = "S".charCodeAt(0);
const QUERY = "Q".charCodeAt(0);
const READY_FOR_QUERY = Buffer.from("Z\0\0\0\x05", "latin1");
const IDLE_IN_TRANSACTION_MS = 30_000;

export class SharedSession {
  /** @type {import("@electric-sql/pglite").PGlite} */
  #database;
  /** Settles when everyone who has asked for the session so far is done with it. */
  #turns = Promise.resolve();

  /** @param {import("@electric-sql/pglite").PGlite} database */
  constructor(database) {
    this.#database = database;
  }

  /**
   * Runs `work` between other people's transactions.
   * @param {() => Promise<void>} work
   * @returns {Promise<void>}
   */
  inTurn(work) {
    this.#turns = this.#turns.then(work);
    return this.#turns;
  }

  /**
   * Speaks PostgreSQL's protocol with a client until it leaves. Rejects only when the database is broken.
   * @param {Socket} client
   * @returns {Promise<void>}
   */
  async serve(client) {
    client.on("error", () => client.destroy()).on("timeout", () => client.destroy());
    const requests = requestsFrom(client);
    for await (const first of requests) {
      await this.inTurn(async () => {
        await this.#answer(client, first);
        while (this.#database.isInTransaction()) {
          client.setTimeout(IDLE_IN_TRANSACTION_MS);
          const { done, value } = await requests.next();
          client.setTimeout(0);
          await (done ? this.#database.exec("ROLLBACK") : this.#answer(client, value));
        }
      });
    }
  }

  /**
   * @param {Socket} client
   * @param {Buffer} request
   * @returns {Promise<void>}
   */
  async #answer(client, request) {
    /** @type {Uint8Array[]} */
    const parts = [];
    await this.#database.execProtocolRawStream(request, { onRawData: (part) => parts.push(part.slice()) });
    const answer = Buffer.concat(parts);
    // PGlite swallows its own crashes. Only a new process, which replays the log, can be trusted after one.
    if (!answer.subarray(-6, -1).equals(READY_FOR_QUERY)) throw new Error("PGlite left a request unanswered");
    client.write(answer);
  }
}

/**
 * Cuts what a client sends into requests: the start-up packet, then messages up to each Sync or simple Query.
 * @param {Socket} client
 * @returns {AsyncGenerator<Buffer, void>}
 */
async function* requestsFrom(client) {
  /** @type {Buffer[]} */
  let chunks = [];
  let held = 0;
  let messageStart = 0;
  let needed = 0;
  // Only the start-up packet has no type before its length.
  let typeBytes = 0;
  for await (const chunk of chunksFrom(client)) {
    chunks.push(chunk);
    held += chunk.length;
    if (held < needed) continue;
    let bytes = Buffer.concat(chunks);
    while (bytes.length >= messageStart + typeBytes + 4) {
      needed = messageStart + typeBytes + Math.max(4, bytes.readUInt32BE(messageStart + typeBytes));
      if (bytes.length < needed) break;
      if (typeBytes === 0 || bytes[messageStart] === SYNC || bytes[messageStart] === QUERY) {
        yield bytes.subarray(0, needed);
        bytes = bytes.subarray(needed);
        needed = 0;
        typeBytes = 1;
      }
      messageStart = needed;
    }
    chunks = [bytes];
    held = bytes.length;
  }
}

/**
 * What a client sends until it leaves, politely or not.
 * @param {Socket} client
 * @returns {AsyncGenerator<Buffer, void>}
 */
async function* chunksFrom(client) {
  try {
    yield* client;
  } catch {
    client.destroy();
  }
}
