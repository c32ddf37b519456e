import { isDeepStrictEqual } from "node:util";
import fc from "fast-check";
import { expect, test } from "vitest";
import { isSameBut, sharingParts } from "./sharing";

// Few keys and leaves, so that two values often agree in part.
const { tree } = fc.letrec((tie) => ({
  tree: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom(0, 1, null),
    fc.array(tie("tree"), { maxLength: 2 }),
    fc.dictionary(fc.constantFrom("0", "load", "toString"), tie("tree"), { noNullPrototype: true }),
  ),
}));

test("sharing changes neither value, and gives the old one exactly when they are equal", () => {
  fc.assert(
    fc.property(tree, tree, (old, fresh) => {
      const before = structuredClone(old);
      const shared = sharingParts(old, structuredClone(fresh));
      expect([old, shared]).toStrictEqual([before, fresh]);
      expect(shared === old).toBe(isDeepStrictEqual(old, fresh));
      expect(isSameBut(new Set(), old, fresh)).toBe(isDeepStrictEqual(old, fresh));
    }),
    { numRuns: 500 },
  );
});

test("parts beside a change are shared, and only named fields may differ", () => {
  const old = { health: { errors: 0 }, processes: [{ pid: 1, load: 50 }] };
  const shared = sharingParts(old, { health: { errors: 0 }, processes: [{ pid: 1, load: 60 }] });
  expect(shared.health).toBe(old.health);
  expect(isSameBut(new Set(["load"]), old, shared)).toBe(true);
  expect(isSameBut(new Set(["load"]), old, { ...shared, processes: [{ pid: 2, load: 50 }] })).toBe(false);
});
