/**
 * Why this Node.js cannot run Warpwatch, or null. The range is Prisma's.
 * @type {(version: string) => string | null}
 */
export function nodeProblemOf(version) {
  const [major = 0, minor = 0] = version.split(".").map(Number);
  if (major >= 24 || (major === 22 && minor >= 12) || (major === 20 && minor >= 19)) return null;
  return `Warpwatch needs Node.js 20 (from 20.19), 22 (from 22.12) or 24 and later, and this is ${version}. See https://nodejs.org/en/download`;
}
