import { existsSync } from "node:fs";

/** Some files that a card's lane reads, and what their texts mean. */
export interface Query<Result> {
  paths: string[];
  /** `texts` are in the order of `paths`, and null for a file that could not be read. */
  read(texts: (string | null)[], now: number): Result;
}

type Texts<Name extends string> = Partial<Record<Name, string | null>>;

/** Each file is the first of its paths that exists. One that has none is never asked for. */
export function query<Name extends string, Result>(
  files: Record<Name, string | undefined | (string | undefined)[]>,
  meaning: (texts: Texts<Name>, now: number) => Result,
): Query<Result> {
  const present = (Object.keys(files) as Name[]).flatMap((name) => {
    const candidates: (string | undefined)[] = [files[name]].flat();
    const path = candidates.find((candidate) => candidate && existsSync(candidate));
    return path ? [{ name, path }] : [];
  });
  return {
    paths: present.map(({ path }) => path),
    read(texts, now) {
      const named: Texts<Name> = {};
      let position = 0;
      for (const { name } of present) named[name] = texts[position++];
      return meaning(named, now);
    },
  };
}

/** Several queries as one, with their results merged. */
export function together<Result extends object>(...queries: Query<Partial<Result>>[]): Query<Partial<Result>> {
  return {
    paths: queries.flatMap(({ paths }) => paths),
    read(texts, now) {
      const rest = [...texts];
      return Object.assign({}, ...queries.map((part) => part.read(rest.splice(0, part.paths.length), now)));
    },
  };
}

/** The whole number that a file holds, however it is padded, over `divisor`. */
export function numberIn(text: string | null | undefined, divisor = 1): number | null {
  const digits = /^\s*(-?\d+)[\s\0]*$/.exec(text ?? "")?.[1];
  return digits === undefined ? null : Number(digits) / divisor;
}

/** For limits and sizes, where drivers write 0 for none. */
export function positiveIn(text: string | null | undefined, divisor = 1): number | null {
  const number = numberIn(text);
  return number !== null && number > 0 && Number.isSafeInteger(number) ? number / divisor : null;
}
