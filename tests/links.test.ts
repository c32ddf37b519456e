import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { repositoryRoot } from "./support/processes";

const docs = readdirSync(join(repositoryRoot, "docs"))
  .filter((name) => name.endsWith(".md"))
  .map((name) => `docs/${name}`);

const proseOf = (page: string) => readFileSync(join(repositoryRoot, page), "utf8").replace(/^```.*?^```/gms, "");

function linksIn(page: string) {
  const prose = proseOf(page).replace(/`[^`\n]*`/g, "");
  return [...prose.matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)].map(([, path, anchor]) => ({
    file: path ? join(dirname(page), path) : page,
    anchor,
  }));
}

/** As GitHub makes them from headings. */
const anchorsIn = (page: string) =>
  [...proseOf(page).matchAll(/^#+ (.+)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, "")
      .replaceAll(" ", "-"),
  );

test("every relative link in the docs leads to a file, and to a heading if it names one", () => {
  const broken = ["README.md", "tests/released/README.md", ...docs].flatMap((page) =>
    linksIn(page)
      .filter(
        ({ file, anchor }) => !existsSync(join(repositoryRoot, file)) || (anchor && !anchorsIn(file).includes(anchor)),
      )
      .map((link) => ({ page, ...link })),
  );
  expect(broken).toEqual([]);
});

test("the README leads to every page of the docs", () => {
  expect(linksIn("README.md").map(({ file }) => file)).toEqual(expect.arrayContaining(docs));
});
