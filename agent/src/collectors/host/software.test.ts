import { execFileSync } from "node:child_process";
import { machine } from "node:os";
import { factsSchema, hostFactsSchema } from "@warpwatch/model";
import { afterAll, expect, test } from "vitest";
import { plant, type Tree } from "../../../../tests/driver/tree";
import { cleanUp, scratchFolder } from "../../../../tests/support/processes";
import { until } from "../../../../tests/support/wait";
import { readSoftware } from "./software";
import { SoftwareSurvey } from "./survey";

afterAll(cleanUp);

const ARCH = machine();
const rootOf = (tree: Tree) => plant(scratchFolder(), tree);

function linesOf(root: string) {
  const { installedKernels, cudaToolkits, compilers } = readSoftware({ root });
  const tools = (list: typeof compilers) =>
    list?.map(({ name, version, path, isDefault }) => `${name} ${version} ${path}${isDefault ? " default" : ""}`);
  return {
    kernels: installedKernels?.map((kernel) => Object.values(kernel).map(String).join(" ")),
    toolkits: tools(cudaToolkits),
    compilers: tools(compilers),
  };
}

test("a host like Ubuntu", () => {
  const root = rootOf({
    lib: "-> usr/lib",
    "boot/vmlinuz": "-> vmlinuz-6.8.0-100-generic",
    "boot/vmlinuz-6.8.0-9-generic": "",
    "boot/vmlinuz-6.8.0-45-generic": "",
    "boot/vmlinuz-6.8.0-100-generic": "",
    "usr/lib/modules/6.8.0-100-generic/modules.dep":
      "kernel/drivers/video/fbdev/nvidia/nvidiafb.ko.zst:\nkernel/nvidia-wmi-ec-backlight.ko:\n",
    "usr/lib/modules/6.8.0-45-generic/updates/dkms/nvidia.ko.zst": "",
    "usr/lib/modules/6.8.0-9-generic/modules.dep": `${"kernel/other.ko: kernel/more.ko\n".repeat(9000)}odd/nvidia-current.ko.xz: kernel/drm.ko\n`,
    "usr/lib/modules/6.8.0-9-generic/odd/nvidia-current.ko.xz": "",
    "usr/lib/modules/5.15.0-1-removed/modules.builtin": "",
    [`var/lib/dkms/nvidia/kernel-6.8.0-45-generic-${ARCH}`]: `-> 570.86.15/6.8.0-45-generic/${ARCH}`,
    [`var/lib/dkms/nvidia/570.86.15/6.8.0-45-generic/${ARCH}/module`]: "",
    "usr/local/cuda": "-> /etc/alternatives/cuda",
    "etc/alternatives/cuda": "-> /usr/local/cuda-12.8",
    "usr/local/cuda-12": "-> cuda-12.8",
    "usr/local/cuda-12.8/version.json": JSON.stringify(
      { cuda_cccl: { version: "1" }, cuda: { name: "CUDA SDK", version: "12.8.1" } },
      null,
      3,
    ),
    "usr/local/cuda-9.2/version.txt": "CUDA Version 9.2.148\n",
    "usr/local/cuda-11.0/removed": "",
    "usr/lib/nvidia-cuda-toolkit/bin/nvcc": "",
    "usr/include/cuda.h": "#ifndef X\n#define CUDA_VERSION 11050\n",
    "usr/local/bin/gcc": "-> /usr/bin/ccache",
    "usr/bin/ccache": "",
    "usr/bin/gcc": "-> gcc-9",
    "usr/bin/gcc-9": `-> ${ARCH}-linux-gnu-gcc-9`,
    [`usr/bin/${ARCH}-linux-gnu-gcc-9`]: "",
    "usr/bin/gcc-13": "",
    "usr/bin/gcc-ar-13": "",
    "usr/bin/clang-14": "-> ../lib/llvm-14/bin/clang",
    "usr/lib/llvm-14/bin/clang": "",
    "usr/lib/llvm-14/lib/clang/14.0.6/include/stddef.h": "",
  });
  expect(linesOf(root)).toEqual({
    kernels: ["6.8.0-100-generic false null", "6.8.0-45-generic true 570.86.15", "6.8.0-9-generic true null"],
    toolkits: [
      "CUDA 12.8.1 /usr/local/cuda-12.8 default",
      "CUDA 11.5 /usr/lib/nvidia-cuda-toolkit",
      "CUDA 9.2.148 /usr/local/cuda-9.2",
    ],
    compilers: [
      "clang 14.0.6 /usr/lib/llvm-14/bin/clang",
      "gcc 13 /usr/bin/gcc-13",
      `gcc 9 /usr/bin/${ARCH}-linux-gnu-gcc-9 default`,
    ],
  });
});

test("a host like Red Hat", () => {
  const root = rootOf({
    "boot/vmlinuz-0-rescue-1234": "",
    ...Object.fromEntries(
      ["1", "2", "3"].flatMap((build) =>
        ["vmlinuz", "modules.dep"].map((file) => [`lib/modules/5.14.0-${build}.el9/${file}`, ""]),
      ),
    ),
    "lib/modules/5.14.0-1.el9/extra/nvidia/nvidia.ko.xz": "",
    "lib/modules/5.14.0-2.el9/weak-updates/nvidia/nvidia.ko.xz":
      "-> /lib/modules/5.14.0-1.el9/extra/nvidia/nvidia.ko.xz",
    "lib/modules/5.14.0-3.el9/weak-updates/nvidia.ko": "-> /lib/modules/gone/nvidia.ko",
    "opt/cuda/include/cuda.h": "#define CUDA_VERSION 13000\n",
    "usr/bin/g++": "",
    [`usr/lib/gcc/${ARCH}-redhat-linux/11/include/stddef.h`]: "",
    "usr/lib/gcc/avr/5.4.0/include/stddef.h": "",
    "opt/rh/gcc-toolset-13/root/usr/bin/g++": "",
    [`opt/rh/gcc-toolset-13/root/usr/lib/gcc/${ARCH}-redhat-linux/13/include/stddef.h`]: "",
  });
  expect(linesOf(root)).toEqual({
    kernels: ["5.14.0-3.el9 false null", "5.14.0-2.el9 true null", "5.14.0-1.el9 true null"],
    toolkits: ["CUDA 13.0 /opt/cuda default"],
    compilers: ["g++ 13 /opt/rh/gcc-toolset-13/root/usr/bin/g++", "g++ 11 /usr/bin/g++ default"],
  });
});

test("what cannot be told is null, and junk, FIFOs, loops and links out of the root cost nothing", () => {
  expect(readSoftware({ root: rootOf({}) })).toEqual({ installedKernels: null, cudaToolkits: null, compilers: null });
  const outside = rootOf({ "version.txt": "CUDA Version 1.0" });
  const root = rootOf({
    "boot/vmlinuz-6.1.0": "",
    "usr/local/cuda": "-> cuda",
    "usr/local/cuda-out": `-> ${"../".repeat(12)}${outside}`,
    "usr/local/cuda-x/bin/nvcc": "",
    "usr/local/cuda-x/version.txt": "\0\xff",
    "usr/bin/gcc": "",
    ...Object.fromEntries([11, 12].map((major) => [`usr/lib/gcc/${ARCH}-linux-gnu/${major}/include/a.h`, ""])),
  });
  execFileSync("mkfifo", [`${root}/usr/local/cuda-x/version.json`, `${root}/usr/bin/clang`]);
  expect(linesOf(root)).toEqual({
    kernels: ["6.1.0 null null"],
    toolkits: ["CUDA null /usr/local/cuda-x"],
    compilers: ["gcc null /usr/bin/gcc default"],
  });
});

test("a host with hundreds of each still fits the facts, with its defaults", () => {
  const many = Array.from({ length: 100 }, (_, n) => [
    [`boot/vmlinuz-6.${n}`, ""],
    [`usr/local/cuda-${n}.0/bin/nvcc`, ""],
  ]);
  const software = readSoftware({
    root: rootOf({ ...Object.fromEntries(many.flat()), "usr/local/cuda": "-> cuda-99.0" }),
  });
  const { installedKernels, cudaToolkits } = hostFactsSchema.parse({ hostname: "a", ...software });
  expect([installedKernels?.[0]?.version, cudaToolkits?.[0]?.isDefault]).toEqual(["6.99", true]);
});

test.each([
  ["ext4", false, { "sys/module/nvidia/version": "580.95.05\n" }],
  [
    "nfs4",
    true,
    {
      "proc/driver/nvidia/version":
        "NVRM version: NVIDIA UNIX Open Kernel Module for x86_64  580.95.05  Release Build\nGCC version:  gcc version 12.2.0",
    },
  ],
])(
  "with /usr/local on %s, waiting for a child is %s, and the loaded driver stands in for NVML",
  async (type, waits, driver) => {
    const mounts = `1 0 0:1 / /proc rw - proc proc rw\n2 0 0:2 / /usr/local rw shared:1 - ${type} source rw\n`;
    const survey = new SoftwareSurvey(rootOf({ ...driver, "proc/self/mountinfo": mounts, "usr/bin/gcc-12": "" }), 300);
    const facts = factsSchema.parse({ host: { hostname: "a" }, gpus: [] });
    survey.advance({ now: 0, facts, status: { sources: [], gpus: [] } });
    expect(survey.isWaiting()).toBe(waits);
    await until("the survey", () => !survey.isWaiting());
    expect(survey.amend(facts).host).toMatchObject({ driverVersion: "580.95.05", compilers: [{ version: "12" }] });
    expect(survey.amend({ ...facts, host: { ...facts.host, driverVersion: "1.0" } }).host.driverVersion).toBe("1.0");
  },
);
