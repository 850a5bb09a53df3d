/** Python's `time`. */
import { asFloat, asInt, unsupported } from '../core/index.js';

export const time = (): number => asFloat((performance.timeOrigin + performance.now()) / 1000);
export const perf_counter = (): number => asFloat(performance.now() / 1000);
export const perf_counter_ns = (): number => Math.round(performance.now() * 1e6);
export const time_ns = (): number => asInt(BigInt(Date.now()) * 1_000_000n);
export { perf_counter as monotonic };

export function process_time(): number {
  const { user, system } = process.cpuUsage();
  return asFloat((user + system) / 1e6);
}

/** Blocks the thread, as Python does. A page's main thread may not, and throws. */
export function sleep(seconds: number): void {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, seconds * 1000);
}

/** A moment, for `strftime`. */
export const localtime = (seconds: number = time()): Date => new Date(seconds * 1000);

/** A moment whose local reading is the time in Greenwich. */
export const gmtime = (seconds: number = time()): Date =>
  localtime(seconds + 60 * localtime(seconds).getTimezoneOffset());

export function strftime(template: string, date: Date = localtime()): string {
  const two = (value: number) => String(value).padStart(2, '0');
  const word = (options: Intl.DateTimeFormatOptions) => date.toLocaleDateString('en-US', options);
  const fields: Record<string, () => string> = {
    Y: () => String(date.getFullYear()),
    y: () => two(date.getFullYear() % 100),
    m: () => two(date.getMonth() + 1),
    d: () => two(date.getDate()),
    H: () => two(date.getHours()),
    M: () => two(date.getMinutes()),
    S: () => two(date.getSeconds()),
    a: () => word({ weekday: 'short' }),
    A: () => word({ weekday: 'long' }),
    b: () => word({ month: 'short' }),
    B: () => word({ month: 'long' }),
    F: () => strftime('%Y-%m-%d', date),
    T: () => strftime('%H:%M:%S', date),
    '%': () => '%',
  };
  return template.replace(
    /%(.)/g,
    (directive, letter) => fields[letter]?.() ?? unsupported(`${directive} in strftime`),
  );
}
