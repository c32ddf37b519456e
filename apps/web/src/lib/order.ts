const collator = new Intl.Collator("en", { numeric: true });
export const naturalOrder = collator.compare;
export const byName = (one: { name: string }, other: { name: string }): number => naturalOrder(one.name, other.name);
