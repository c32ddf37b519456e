import { isatty } from "node:tty";

export interface Signals {
  wantsRelease: boolean;
}

/** Call it before anything slow: until then SIGUSR2 and SIGHUP end the process. */
export function hearSignals(): Signals {
  const signals = { wantsRelease: false };
  process.on("SIGUSR2", () => {
    signals.wantsRelease = true;
  });
  // Node would open a debugger's port, through which any local user could act as the agent.
  process.on("SIGUSR1", () => {});
  // Node undoes nohup. On a terminal the default stays, since an orderly exit aborts once the terminal is gone.
  if (![0, 1, 2].some(isatty)) process.on("SIGHUP", () => {});
  return signals;
}
