import { execFileSync } from "node:child_process";
import { copyFileSync, cpSync, existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { stageNode } from "./node.mjs";
import { CannotBundle } from "./target.mjs";

export const packageRoot = fileURLToPath(new URL("../..", import.meta.url));

/** The conda environment with the compiler and sysroot for releases. */
export const toolchain = process.env.WARPWATCH_SYSROOT || join(packageRoot, ".cache/references/sysroot");

const FROM_CLI = ["host.cjs", "probe.cjs", "doctor.cjs", "metrics.cjs", "THIRD-PARTY-NOTICES.txt"];

/** @type {(path: string, target: string) => void} */
function stageBuilt(path, target) {
  if (!existsSync(join(packageRoot, path))) throw new CannotBundle(`${path} is not built. Run \`npm run setup\`.`);
  copyFileSync(join(packageRoot, path), target);
}

/**
 * Only what drivers load, without the sources of the PTX.
 * @type {(target: string) => void}
 */
function stageKernels(target) {
  const filter = (/** @type {string} */ path) => /\.(ptx|cl)$/.test(path) || statSync(path).isDirectory();
  cpSync(join(packageRoot, "agent/kernels"), target, { recursive: true, filter });
}

/** @type {(architecture: string) => Record<string, string>} */
function releaseCompiler(architecture) {
  const compiler = join(toolchain, `bin/${architecture}-conda-linux-gnu-c++`);
  if (!existsSync(compiler)) {
    const platform = architecture === "x86_64" ? "linux-64" : `linux-${architecture}`;
    throw new Error(
      `A release needs ${compiler}. Set WARPWATCH_SYSROOT, or run: ` +
        `micromamba create -y -p ${toolchain} -c conda-forge gxx_${platform} sysroot_${platform}=2.28`,
    );
  }
  return {
    CXX: compiler,
    // GCC 16 prints pages of false alarms about std::variant.
    CXXFLAGS: "-Wno-maybe-uninitialized",
    // conda-forge's libstdc++ is newer than any host's, and its own specs add an RPATH into the toolchain.
    LDFLAGS: "-static-libstdc++ -static-libgcc -specs=builtin.specs",
  };
}

/** @type {(addon: string, compiler: Record<string, string>) => void} */
function compileAddon(addon, compiler) {
  execFileSync(process.execPath, [join(packageRoot, "agent/native/build.mjs"), "--out", addon], {
    env: { ...process.env, ...compiler },
    stdio: "inherit",
  });
}

/**
 * Fills a folder with the bundle's files, and proves that they work together.
 * @param {string} folder
 * @param {{ release: boolean, target: import("./target.mjs").Target }} options
 * @returns {string} The version of Warpwatch in it.
 */
export function stage(folder, { release, target }) {
  for (const name of FROM_CLI) stageBuilt(`apps/cli/dist/${name}`, join(folder, name));
  copyFileSync(join(packageRoot, "LICENSE"), join(folder, "LICENSE"));
  cpSync(join(packageRoot, "agent/bundle/launchers"), folder, { recursive: true });
  stageKernels(join(folder, "kernels"));
  stageNode(folder, { release, target });

  const addon = join(folder, "warpwatch.node");
  if (release) compileAddon(addon, releaseCompiler(target.architecture));
  else if (target.foreign) compileAddon(addon, { CXX: target.tool("g++") });
  else stageBuilt("agent/native/build/warpwatch.node", addon);

  const node = join(folder, "node");
  target.run(node, ["-e", "require(process.argv[1])", addon]);
  return target.run(node, [join(folder, "host.cjs"), "--version"]).trim();
}
