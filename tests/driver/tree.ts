import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

/** Files by path. A value that starts with "-> " is a link. */
export type Tree = Record<string, string>;

export function plant(root: string, tree: Tree): string {
  for (const [path, content] of Object.entries(tree)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    if (content.startsWith("-> ")) symlinkSync(content.slice(3), join(root, path));
    else writeFileSync(join(root, path), content);
  }
  return root;
}

export function pciTree(address: string, files: Tree = {}): Tree {
  const all = { vendor: "0x10de\n", device: "0x2860\n", class: "0x030000\n", ...files };
  return Object.fromEntries(
    Object.entries(all).map(([name, text]) => [`sys/bus/pci/devices/${address}/${name}`, text]),
  );
}
