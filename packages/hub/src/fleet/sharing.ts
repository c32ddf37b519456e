type Parts = Record<string, unknown>;

const hasParts = (value: unknown): value is Parts => typeof value === "object" && value !== null;

const isAlike = (old: Parts, fresh: Parts): boolean =>
  Array.isArray(old) === Array.isArray(fresh) && Object.keys(old).length === Object.keys(fresh).length;

/**
 * Parsed JSON, with each part that has not changed swapped for the old one's. `fresh` is rewritten. Most of a status
 * is as before, and its new copy can then die young.
 */
export function sharingParts<Value>(old: unknown, fresh: Value): Value {
  if (!hasParts(old) || !hasParts(fresh)) return fresh;
  const parts: Parts = fresh;
  let isSame = true;
  for (const key in parts) {
    const before = Object.hasOwn(old, key) ? old[key] : undefined;
    if (before === parts[key]) continue;
    if (hasParts(before)) parts[key] = sharingParts(before, parts[key]);
    isSame &&= before === parts[key];
  }
  return isSame && isAlike(old, parts) ? (old as Value) : fresh;
}

/** Whether two parsed JSON values differ at most in fields with these names. Shared parts cost nothing to compare. */
export function isSameBut(ignored: ReadonlySet<string>, old: unknown, fresh: unknown): boolean {
  if (old === fresh) return true;
  if (!hasParts(old) || !hasParts(fresh) || !isAlike(old, fresh)) return false;
  for (const key in fresh) {
    if (!Object.hasOwn(old, key)) return false;
    if (!ignored.has(key) && !isSameBut(ignored, old[key], fresh[key])) return false;
  }
  return true;
}
