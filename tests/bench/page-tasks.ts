import type { Browser, Page } from "@playwright/test";

export interface Tasks {
  longestMs: number;
  /** Unlike the time above, these leave out waiting for a busy machine's processor. */
  longestCpuMs: number;
  cpuMs: number;
}

interface TraceEvent {
  name: string;
  pid: number;
  tid: number;
  /** Microseconds on the clock, and on the thread. */
  dur?: number;
  tdur?: number;
  args?: { name?: string };
}

export const mergeTasks = (all: Tasks[]): Tasks => ({
  longestMs: all.reduce((most, { longestMs }) => Math.max(most, longestMs), 0),
  longestCpuMs: all.reduce((most, { longestCpuMs }) => Math.max(most, longestCpuMs), 0),
  cpuMs: all.reduce((sum, { cpuMs }) => sum + cpuMs, 0),
});

/** The tasks of the page's main thread while `work` goes on, from Chromium's trace. */
export async function traceTasks(browser: Browser, page: Page, work: () => Promise<unknown>): Promise<Tasks> {
  await browser.startTracing(page, { categories: ["disabled-by-default-devtools.timeline"] });
  await work();
  const events: TraceEvent[] = JSON.parse((await browser.stopTracing()).toString()).traceEvents;
  const threadOf = ({ pid, tid }: TraceEvent) => `${pid}/${tid}`;
  const main = new Set(events.filter(({ args }) => args?.name === "CrRendererMain").map(threadOf));
  const tasks = events.filter((event) => event.name === "RunTask" && main.has(threadOf(event)));
  if (tasks.length === 0) throw new Error("Chromium's trace holds no task of the page.");
  return mergeTasks(
    tasks.map(({ dur = 0, tdur = 0 }) => ({ longestMs: dur / 1000, longestCpuMs: tdur / 1000, cpuMs: tdur / 1000 })),
  );
}
