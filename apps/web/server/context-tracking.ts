import { AsyncLocalStorage } from "node:async_hooks";

/**
 * Next keeps a page's context in AsyncLocalStorage, which before Node.js 24 then taxes every promise and socket read
 * of the process. Call this before importing Next. It gives a function that lifts the tax until the next page.
 */
export function trackContexts(): () => void {
  const storages: AsyncLocalStorage<unknown>[] = [];
  class Tracked<Store> extends AsyncLocalStorage<Store> {
    constructor() {
      super();
      storages.push(this);
    }
  }
  Object.assign(globalThis, { AsyncLocalStorage: Tracked });
  return () => {
    for (const storage of storages) storage.disable();
  };
}
