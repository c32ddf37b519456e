/** Mixes integers into one. Every made-up value is a function of these, so any second can be made in any order. */
export function mix(a: number, b: number): number {
  let hash = Math.imul(a ^ Math.imul(b, 0x9e3779b1), 0x85ebca6b);
  hash = Math.imul(hash ^ (hash >>> 15), 0xc2b2ae35);
  return hash ^ (hash >>> 16);
}

/** From 0 up to 1. */
export const chance = (a: number, b: number): number => (mix(a, b) >>> 0) / 2 ** 32;

/** From -1 up to 1. */
export const jitter = (a: number, b: number): number => 2 * chance(a, b) - 1;

/** From -1 to 1, moving smoothly with a new turn every `period` seconds. */
export function wander(key: number, second: number, period: number): number {
  const knot = Math.floor(second / period);
  const along = second / period - knot;
  const weight = along * along * (3 - 2 * along);
  return jitter(key, knot) * (1 - weight) + jitter(key, knot + 1) * weight;
}

export function pick<Item>(items: readonly [Item, ...Item[]], a: number, b: number): Item {
  return items[Math.floor(chance(a, b) * items.length)] ?? items[0];
}
