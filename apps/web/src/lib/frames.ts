const FRAME_BUDGET_MILLISECONDS = 8;

const waiting = new Set<() => void>();
let isRequested = false;

function requestFrame(): void {
  if (isRequested || waiting.size === 0) return;
  isRequested = true;
  requestAnimationFrame(runSome);
}

function runSome(): void {
  const began = performance.now();
  try {
    for (const work of waiting) {
      waiting.delete(work);
      work();
      if (performance.now() - began > FRAME_BUDGET_MILLISECONDS) break;
    }
  } finally {
    isRequested = false;
    requestFrame();
  }
}

/** Runs `work` in the next frame that has time for it. Work that is waiting already keeps its place. */
export function inAFrame(work: () => void): void {
  waiting.add(work);
  requestFrame();
}
