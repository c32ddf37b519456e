import { openclSchema, unknownProcess } from "@warpwatch/model";
import { Tooltip } from "radix-ui";
import { createElement } from "react";
import { renderToStaticMarkup } from "react-dom/server";
import { expect, test } from "vitest";
import { HostOpencl } from "../opencl/host-opencl";
import { ProcessesCard } from "./processes";

const textOf = (component, props) =>
  renderToStaticMarkup(createElement(Tooltip.Provider, null, createElement(component, props))).replace(
    /(<[^>]+>|\s)+/g,
    " ",
  );

test("a platform that fails, hangs or is empty costs only its own entry", () => {
  const opencl = openclSchema.parse({
    platforms: [
      { name: "A", state: "failed", detail: "It crashed.", devices: [] },
      { name: "B", state: "hung", detail: "It took 20 s.", devices: [] },
      { name: "C", state: "ok", devices: [] },
      { name: "D", state: "ok", devices: [{ name: "Working", type: "accelerator", vectorWidths: {} }] },
    ],
    loaders: [
      { path: "/tmp/loader", names: ["libOpenCL.so"], state: "untrusted", detail: "Bob owns it.", platforms: [] },
    ],
  });
  const text = textOf(HostOpencl, { opencl, gpus: [] });
  expect(text).toContain(
    "A Failed. It crashed. B Hung. It took 20 s. C This platform has no devices. D Working accelerator",
  );
  expect(text).toMatch(/Not trusted. Bob owns it.* A program gets not reported OpenCV gets not reported/);
});

test("what the agent may not see is said once, and never passes for an idle GPU", () => {
  const gpu = { id: "a", index: 0, processCount: 0, processes: [], processesHidden: "Grant X." };
  expect(textOf(ProcessesCard, { gpus: [gpu] })).toContain("No processes that the agent may see. Grant X.");
  const processes = [1, 2].map((pid) => ({ ...unknownProcess, pid, hidden: "Grant Y." }));
  const text = textOf(ProcessesCard, { gpus: [{ ...gpu, processCount: null, processes }] });
  expect(text.match(/partly hidden|Grant ./g)).toEqual(["partly hidden", "partly hidden", "Grant X", "Grant Y"]);
});
