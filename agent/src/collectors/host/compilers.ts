import { machine } from "node:os";
import { basename, dirname } from "node:path";
import type { InstalledTool } from "@warpwatch/model";
import { listed, MAX_CANDIDATES } from "./tools";
import type { Tree } from "./tree";

/** In the order of the usual PATH. */
const SEARCHED = ["/usr/local/bin", "/usr/bin"];
const COMMAND = /^(gcc|g\+\+|clang)(?:-\d[\d.]*)?$/;
const WRAPPER = /^(?:s?ccache|distcc|icecc)/;
const VERSION = /^\d+(?:\.\d+){0,3}$/;

interface Command {
  name: string;
  path: string;
  /** From the file's name or folder, as in gcc-12 and llvm-14. Often only the major version. */
  hint: string | undefined;
  isPlain: boolean;
}

const prefixOf = (path: string): string => dirname(dirname(path));
const isWithin = (version: string, hint: string): boolean => `${version}.`.startsWith(`${hint}.`);

function commandAt(tree: Tree, link: string): Command[] {
  const path = tree.file(link);
  if (!path || WRAPPER.test(basename(path))) return [];
  const name = basename(link).replace(COMMAND, "$1");
  const hint =
    [path, link].map((text) => /-(\d[\d.]{0,15})$/.exec(text)?.[1]).find(Boolean) ??
    /\/llvm-?(\d{1,3})\//.exec(path)?.[1];
  return [{ name, path, hint, isPlain: basename(link) === name && SEARCHED.includes(dirname(link)) }];
}

/** A compiler keeps its own files in a folder that is named after its version. */
function libraryVersions(tree: Tree, { name, path }: Command): string[] {
  const levels = name === "clang" ? ["clang"] : ["gcc", new RegExp(`^${machine()}-.*linux`)];
  const folders = tree.glob(prefixOf(path), [/^lib(?:64)?$/, ...levels, VERSION], MAX_CANDIDATES);
  const inUse = folders.filter((folder) => tree.resolve(`${folder}/include`));
  return [...new Set(inUse.map((folder) => basename(folder)))].sort((a, b) => b.length - a.length);
}

function versionOf(tree: Tree, command: Command, all: Command[]): string | null {
  const { hint, path, name } = command;
  const versions = libraryVersions(tree, command);
  if (hint) return versions.find((version) => isWithin(version, hint)) ?? hint;
  // One with no version in its name has the library that no neighbour claims, or else the only one.
  const neighbours = all.filter((other) => other.name === name && prefixOf(other.path) === prefixOf(path));
  const unclaimed = versions.filter(
    (version) => !neighbours.some((other) => other.hint && isWithin(version, other.hint)),
  );
  const [fullest, ...others] = unclaimed.length > 0 ? unclaimed : versions;
  return fullest && others.every((other) => isWithin(fullest, other)) ? fullest : null;
}

/** Null when /usr/bin cannot be read. */
export function hostCompilers(tree: Tree): InstalledTool[] | null {
  const toolsets = tree.glob("/opt/rh", [/^(?:gcc-toolset|devtoolset)-\d+$/, "root/usr/bin"], MAX_CANDIDATES);
  const links = [...SEARCHED, ...toolsets].flatMap((folder) => tree.glob(folder, [COMMAND], MAX_CANDIDATES));
  if (links.length === 0 && !tree.list("/usr/bin", COMMAND)) return null;
  const commands = links.slice(0, MAX_CANDIDATES).flatMap((link) => commandAt(tree, link));
  const defaultOf = (name: string): string | undefined =>
    commands.find((other) => other.isPlain && other.name === name)?.path;
  return listed(
    commands.map((command) => {
      const { name, path } = command;
      return { name, path, version: versionOf(tree, command, commands), isDefault: path === defaultOf(name) };
    }),
  );
}
