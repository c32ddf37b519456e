// Node has no flock, and a process id proves nothing after a reboot or in a container. So a claim is a listening
// socket, which the kernel closes however its process ends. Each contender publishes a claim and only then looks
// for others: of any two, at least one sees the other.

import { randomBytes, randomInt } from "node:crypto";
import { readdirSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { listenAt, reach } from "./sockets.mjs";

/** @typedef {{ release(): void }} Lock */

const ATTEMPTS = 5;

/**
 * A connection to a holder of the lock, which closes when it lets go; or null. Dead claims are cleared away.
 * @param {string} folder
 * @param {string} name
 * @param {string} [ownClaim]
 * @returns {Promise<import("node:net").Socket | null>}
 */
export async function findHolder(folder, name, ownClaim) {
  for (const file of readdirSync(folder)) {
    const claim = join(folder, file);
    if (!file.startsWith(`${name}-`) || !file.endsWith(".lock") || claim === ownClaim) continue;
    const holder = await reach(claim);
    if (holder) return holder;
    rmSync(claim, { force: true });
  }
  return null;
}

/**
 * Takes the lock, or gives null when a living process has it.
 * @param {string} folder
 * @param {string} name
 * @returns {Promise<Lock | null>}
 */
export async function tryLock(folder, name) {
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const claim = join(folder, `${name}-${randomBytes(6).toString("hex")}.lock`);
    const lock = await publish(claim);
    const rival = await findHolder(folder, name, claim);
    if (!rival) return lock;
    rival.destroy();
    lock.release();
    // Two that came together both step back, for different times.
    await sleep(randomInt(10, 150));
  }
  return null;
}

/**
 * @param {string} folder
 * @param {string} name
 * @returns {Promise<Lock>}
 */
export async function waitForLock(folder, name) {
  for (;;) {
    const holder = await findHolder(folder, name);
    if (holder) await new Promise((resolve) => holder.once("close", resolve));
    const lock = await tryLock(folder, name);
    if (lock) return lock;
  }
}

/**
 * @param {string} claim
 * @returns {Promise<Lock>}
 */
async function publish(claim) {
  /** @type {Set<import("node:net").Socket>} */
  const waiters = new Set();
  const server = createServer((waiter) => {
    waiters.add(waiter);
    waiter.on("error", () => waiter.destroy()).on("close", () => waiters.delete(waiter));
    waiter.unref().resume();
  });
  await listenAt(server.unref(), claim);
  return {
    release() {
      rmSync(claim, { force: true });
      server.close();
      for (const waiter of waiters) waiter.destroy();
    },
  };
}
