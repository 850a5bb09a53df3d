/** Knows whether a snippet still has timers or downloads under way, since it may not have awaited them. */

const CHECK_EVERY_MS = 10;

/** Starts to keep track. The function that it returns waits until nothing is left. */
export function trackPendingWork(): () => Promise<void> {
  const pending = new Set<unknown>();
  const native = { setTimeout, setInterval, clearTimeout, fetch };
  const clear = (id: number): void => {
    pending.delete(id);
    native.clearTimeout.call(globalThis, id);
  };
  const timer =
    (kind: 'setTimeout' | 'setInterval') =>
    (callback: (...args: unknown[]) => void, delay?: number, ...args: unknown[]): unknown => {
      const fire = (): void => {
        if (kind === 'setTimeout') pending.delete(id);
        callback(...args);
      };
      const id: unknown = Reflect.apply(native[kind], globalThis, [fire, delay]);
      pending.add(id);
      return id;
    };
  Object.assign(globalThis, {
    setTimeout: timer('setTimeout'),
    setInterval: timer('setInterval'),
    clearTimeout: clear,
    clearInterval: clear,
    fetch(...args: Parameters<typeof fetch>): Promise<Response> {
      pending.add(args);
      return native.fetch.apply(globalThis, args).finally(() => pending.delete(args));
    },
  });
  return async () => {
    do await new Promise((resolve) => Reflect.apply(native.setTimeout, globalThis, [resolve, CHECK_EVERY_MS]));
    while (pending.size > 0);
  };
}
