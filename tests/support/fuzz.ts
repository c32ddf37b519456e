import fc from "fast-check";

/** How many cases a property gets. `npm run test:faults` multiplies them. */
export const cases = (count: number) => count * Number(process.env.WARPWATCH_TEST_FUZZ_FACTOR ?? 1);

const ODD_NUMBERS = [0, -1, 0.5, 2 ** 15, 2 ** 31, 2 ** 32, 2 ** 53 - 1, 2 ** 63, 1e15, 1e308, -1e308, 5e-324];
const ODD_TEXTS = [
  ...["", " ", "\n", "\0", "\ud800", "\u001b[2J", "é😀", "%", "\\", "'", '"', "-", "*", ",", ":", "/", "=", "(", "."],
  ...["__proto__", "constructor", "NaN", "0x", "9".repeat(30), "0-4000000000", "x".repeat(3000)],
  ...["0000-01-01T00:00:00Z", "9999-12-31T23:59:59Z", "+275760-09-13T00:00:00.000Z"],
];
const oddText = fc.oneof(
  { weight: 4, arbitrary: fc.constantFrom(...ODD_TEXTS, ...ODD_NUMBERS.map(String)) },
  fc.string({ unit: "binary", maxLength: 4 }),
);
const place = fc.noBias(fc.nat());

/** The text with a stretch, a word or its end replaced. */
export function damagedText(text: string): fc.Arbitrary<string> {
  const words = [...text.matchAll(/\d+|[a-z]+/gi)];
  const stretch = fc.oneof(
    fc.tuple(place, fc.nat(12)).map(([at, length]) => [at % (text.length + 1), length]),
    place.map((at) => [at % (text.length + 1), text.length]),
    {
      weight: 3,
      arbitrary: place.map((at) => words[at % words.length]).map((word) => [word?.index, word?.[0].length]),
    },
  );
  return fc.tuple(stretch, oddText).map(([[at = 0, length = 0], added]) => {
    return text.slice(0, at) + added + text.slice(at + length);
  });
}

const pathsIn = (value: unknown): string[][] => [
  [],
  ...Object.entries(typeof value === "object" && value !== null ? value : {}).flatMap(([key, inner]) =>
    pathsIn(inner).map((path) => [key, ...path]),
  ),
];

function changedAt(value, [key, ...rest]: string[], change: (old) => unknown) {
  if (key === undefined) return change(value);
  return Object.assign(Array.isArray(value) ? [...value] : { ...value }, {
    [key]: changedAt(value[key], rest, change),
  });
}

/** Half of the changes keep the type, so that they get past a schema. */
const change = fc.oneof(
  fc
    .oneof(fc.constantFrom(undefined, null, true, [], {}, [null], { toString: 1 }, ...ODD_NUMBERS), oddText)
    .map((other) => () => other),
  fc.tuple(fc.constantFrom(...ODD_NUMBERS), oddText).map(([number, text]) => (old) => {
    if (Array.isArray(old)) return [...old, ...old];
    return { string: text, boolean: !old, object: old && { ...old, [text]: text } }[typeof old] ?? number;
  }),
);

/** A valid value with one part, at any depth, left out or replaced. */
export function damagedJson(value: unknown): fc.Arbitrary<unknown> {
  const paths = pathsIn(value);
  return fc.tuple(place, change).map(([at, how]) => changedAt(value, paths[at % paths.length] ?? [], how));
}
