import type { Page } from "@playwright/test";

export interface Tasks {
  /** Null when none took 50 ms, the least that a browser reports. */
  longestMs: number | null;
  /** Of the page's main thread. Unlike the time above, it leaves out waiting for a busy machine's processor. */
  cpuMs: number;
}

export type PageMeter = Awaited<ReturnType<typeof meterOf>>;

/** Call before the page is opened. It takes no trace, which would slow the page that it measures. */
export async function meterOf(page: Page) {
  await page.addInitScript(`
    window.longTasks = [];
    new PerformanceObserver((list) => longTasks.push(...list.getEntries()))
      .observe({ type: "longtask" });`);
  const session = await page.context().newCDPSession(page);
  await session.send("Performance.enable", { timeDomain: "threadTicks" });
  const takeLongTasks = (since: number) =>
    page.evaluate<number[]>(
      `longTasks.splice(0).filter((task) => task.startTime >= ${since}).map((task) => task.duration)`,
    );

  /** Since the page was opened. */
  async function cpuMs(): Promise<number> {
    const { metrics } = await session.send("Performance.getMetrics");
    return 1000 * (metrics.find(({ name }) => name === "TaskDuration")?.value ?? Number.NaN);
  }

  return {
    cpuMs,
    /** `since`, on the page's clock, takes in the tasks from before the call. */
    async tasksDuring(work: () => Promise<unknown>, since?: number): Promise<Tasks> {
      const from = since ?? (await page.evaluate(() => performance.now()));
      const before = await cpuMs();
      await work();
      const long = await takeLongTasks(from);
      return { longestMs: long.length > 0 ? Math.max(...long) : null, cpuMs: (await cpuMs()) - before };
    },
    async heapBytes(): Promise<number> {
      await session.send("HeapProfiler.collectGarbage");
      return (await session.send("Runtime.getHeapUsage")).usedSize;
    },
  };
}
