// The fleet page in Chromium, against a hub that has its fleet already.
import { randomUUID } from "node:crypto";
import { chromium, type Page } from "@playwright/test";
import { apiAt } from "../support/api";
import { chromiumOptions } from "../support/chromium";
import type { Figure } from "./figures";
import { meterOf, type PageMeter, type Tasks } from "./page-tasks";

export interface FleetPageOptions {
  url: string;
  /** An admin's API token. */
  token: string;
  gpus: number;
  /** How long the page is left open after it has been used. */
  seconds: number;
}

const TARGETS = { usableMs: 2000, taskMs: 100, bytesPerSecond: 50_000, heapGrowth: 0.1 };
/** An update may arrive between a collection and its reading, so the least of a third of them counts. */
const HEAP_READINGS = 15;
const DEADLINE_MS = 120_000;
/** Long enough for the page to act on one input, and for an update to arrive meanwhile. */
const PAUSE_MS = 1200;

export async function measureFleetPage(options: FleetPageOptions): Promise<Figure[]> {
  const api = apiAt(options.url, { authorization: `Bearer ${options.token}` });
  const account = { name: `bench-${randomUUID().slice(0, 8)}`, password: randomUUID() };
  const user = await api.post("/users", { ...account, role: "viewer" });
  const browser = await chromium.launch(chromiumOptions());
  try {
    const page = await browser.newPage({ viewport: { width: 1400, height: 900 } });
    page.setDefaultTimeout(DEADLINE_MS);
    await page.request.post(`${options.url}/api/v1/session`, { data: account, failOnStatusCode: true });
    return await measure(page, options);
  } finally {
    await browser.close();
    await api.send("DELETE", `/users/${user.id}`);
  }
}

async function measure(page: Page, { url, gpus, seconds }: FleetPageOptions): Promise<Figure[]> {
  const socket = { bytes: 0 };
  page.on("websocket", (opened) =>
    opened.on("framereceived", ({ payload }) => (socket.bytes += Buffer.byteLength(payload))),
  );
  const meter = await meterOf(page);
  const usableMs = await open(page, url, gpus);
  const loadingCpuMs = await meter.cpuMs();
  const firstBytes = socket.bytes;
  const openedAt = performance.now();

  const phases = new Map<string, Tasks>();
  for (const [name, use] of Object.entries(uses)) phases.set(name, await meter.tasksDuring(() => use(page), usableMs));
  const { tasks, heaps } = await leaveOpen(page, meter, seconds);
  phases.set("left alone", tasks);
  const bytesPerSecond = ((socket.bytes - firstBytes) * 1000) / (performance.now() - openedAt);
  // A page that has lost its feed would meet every target.
  await page
    .getByRole("status", { name: "Connection" })
    .getByText("Live")
    .waitFor({ timeout: PAUSE_MS * 10 });

  const third = HEAP_READINGS / 3;
  const [early, late] = [Math.min(...heaps.slice(0, third)), Math.min(...heaps.slice(-third))];
  return [
    {
      measure: `Fleet page at ${gpus.toLocaleString("en")} GPUs: usable, from a cold cache`,
      measured: `${(usableMs / 1000).toFixed(2)} s (${Math.round(loadingCpuMs)} ms of CPU; ${Math.round(firstBytes / 1000)} kB on the socket)`,
      target: "2 s",
      met: usableMs <= TARGETS.usableMs,
    },
    ...[...phases].map(([name, { longestMs }]) => ({
      measure: `Fleet page: longest task, ${name}`,
      measured: longestMs === null ? "under 50 ms" : `${Math.round(longestMs)} ms`,
      target: "100 ms",
      met: longestMs === null || longestMs <= TARGETS.taskMs,
    })),
    {
      measure: "Fleet page: main thread, left alone",
      measured: `${Math.round(tasks.cpuMs / seconds)} ms of CPU a second`,
      target: null,
      met: null,
    },
    {
      measure: "Fleet page: socket",
      measured: `${(bytesPerSecond / 1000).toFixed(1)} kB/s`,
      target: "under 50 kB/s",
      met: bytesPerSecond < TARGETS.bytesPerSecond,
    },
    {
      measure: `Fleet page: heap after collections, over ${seconds} s`,
      measured: `${(early / 2 ** 20).toFixed(1)} MiB, then ${(late / 2 ** 20).toFixed(1)} MiB`,
      target: "flat: within 10 %",
      met: late <= early * (1 + TARGETS.heapGrowth),
    },
  ];
}

/** Milliseconds from navigation until the heat map is painted to its last line and has answered a key. */
async function open(page: Page, url: string, gpus: number): Promise<number> {
  await page.goto(`${url}/?view=heat`, { waitUntil: "commit" });
  await page.waitForFunction((count) => {
    const map = document.querySelector<HTMLCanvasElement>("section[aria-label=Hosts] canvas");
    const shown = document.querySelector("h1 + p")?.textContent.match(/([\d,]+) GPU/)?.[1];
    if (!map || Number(shown?.replaceAll(",", "")) < count) return false;
    const lastSquare = map.getContext("2d")?.getImageData(0, map.height - 6, 6, 6).data;
    map.focus({ preventScroll: true });
    return lastSquare?.some((value) => value > 0);
  }, gpus);
  await page.keyboard.press("ArrowRight");
  const answered = await page.waitForFunction(
    () => document.querySelector("[data-radix-popper-content-wrapper] [role=status]") && performance.now(),
  );
  return Number(await answered.jsonValue());
}

async function inTurn(page: Page, steps: (() => Promise<unknown>)[]): Promise<void> {
  for (const step of steps) {
    await step();
    await page.waitForTimeout(PAUSE_MS);
  }
}

async function scroll(page: Page, pixels: number): Promise<void> {
  await page.mouse.move(700, 700);
  for (let turn = 0; turn < 20; turn++) {
    await page.mouse.wheel(0, pixels);
    await page.waitForTimeout(50);
  }
}

// By CSS, since Playwright finds a role by walking the page in one of the page's own tasks.
const choose = (page: Page, label: string, value: string | { index: number }) => () =>
  page.locator(`select[aria-label=${label}]`).selectOption(value);
const view = (page: Page, name: string) => () => page.locator("search [aria-label=View]").getByText(name).click();

/** Each leaves the page as it found it. */
const uses: Record<string, (page: Page) => Promise<void>> = {
  "typing a filter"(page) {
    const box = page.locator("search input[type=search]");
    const type = (text: string) => () => box.pressSequentially(text, { delay: 200 });
    return inTurn(page, [type("sim-01"), () => box.fill(""), type("h200 a"), () => box.fill("")]);
  },
  "changing the grouping, order and view": (page) =>
    inTurn(page, [
      choose(page, "Group", "model"),
      choose(page, "Group", "state"),
      async () => choose(page, "Group", { index: (await page.locator("[aria-label=Group] option").count()) - 1 })(),
      choose(page, "Sort", "load"),
      view(page, "Rows"),
      choose(page, "Group", ""),
      view(page, "Heat map"),
      choose(page, "Sort", "name"),
    ]),
  scrolling: (page) =>
    inTurn(page, [
      () => scroll(page, 40),
      view(page, "Rows"),
      () => scroll(page, 600),
      () => page.evaluate(() => scrollTo(0, document.body.scrollHeight)),
      view(page, "Heat map"),
    ]),
};

/** The collections are forced, so they do not count as the page's tasks. */
async function leaveOpen(page: Page, meter: PageMeter, seconds: number): Promise<{ tasks: Tasks; heaps: number[] }> {
  const tasks: Tasks = { longestMs: null, cpuMs: 0 };
  const heaps: number[] = [];
  for (let reading = 0; reading < HEAP_READINGS; reading++) {
    const { longestMs, cpuMs } = await meter.tasksDuring(() => page.waitForTimeout((seconds * 1000) / HEAP_READINGS));
    if (longestMs !== null) tasks.longestMs = Math.max(tasks.longestMs ?? 0, longestMs);
    tasks.cpuMs += cpuMs;
    heaps.push(await meter.heapBytes());
  }
  return { tasks, heaps };
}
