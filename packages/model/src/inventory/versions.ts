const partsOf = (version: string): string[] => version.match(/\d+|[A-Za-z]+/g) ?? [];

function compareParts(a: string | undefined, b: string | undefined): number {
  if (a === undefined || b === undefined) return Number(a !== undefined) - Number(b !== undefined);
  const [aIsNumber, bIsNumber] = [/^\d/.test(a), /^\d/.test(b)];
  if (aIsNumber && bIsNumber) return Math.sign(Number(a) - Number(b)) || 0;
  if (aIsNumber !== bIsNumber) return aIsNumber ? 1 : -1;
  return Number(a > b) - Number(a < b);
}

function compareFirst(count: number, a: string[], b: string[]): number {
  for (let index = 0; index < count; index++) {
    const order = compareParts(a[index], b[index]);
    if (order !== 0) return order;
  }
  return 0;
}

/** Part by part, numbers as numbers: 6.8.0-9 comes before 6.8.0-45, and 9.0 before 12.0. */
export function versionOrder(a: string, b: string): number {
  const [left, right] = [partsOf(a), partsOf(b)];
  return compareFirst(Math.max(left.length, right.length), left, right);
}

/** Compares only as many parts as `bound` has, so that 570.86.15 is neither below nor above 570. */
export function orderAgainst(bound: string): (version: string) => number {
  const right = partsOf(bound);
  return (version) => {
    const left = partsOf(version);
    while (left.length < right.length) left.push("0");
    return compareFirst(right.length, left, right);
  };
}
