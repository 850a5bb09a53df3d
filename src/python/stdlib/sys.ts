/** Python's `sys`. */
import { type Dynamic, SystemExit, asFloat, asInt, isNone } from '../core/index.js';
import { streams } from '../text/index.js';
import { namedtuple } from './collections.js';

export const argv: string[] = globalThis.process?.argv.slice(1) ?? [''];
export const platform: string = globalThis.process?.platform ?? 'emscripten';
export const maxsize: number = asInt(2n ** 63n - 1n);
export const path: string[] = [];

/** The Python whose behaviour translated code has. */
export const version_info: Dynamic = new (namedtuple('sys.version_info', 'major minor micro releaselevel serial'))(
  3,
  13,
  0,
  'final',
  0,
);
export const version = '3.13.0';

export const float_info = { epsilon: Number.EPSILON, max: asFloat(Number.MAX_VALUE), min: 2 ** -1022 };

/** Writes to whichever stream is current, so that redirection holds. */
const current = (name: keyof typeof streams): Dynamic => ({
  write: (text: string) => streams[name].write(text),
  flush: () => streams[name].flush?.(),
  isatty: () => (streams[name] as Dynamic).isatty?.() === true,
  [Symbol.toStringTag]: 'TextIOWrapper',
});

export const stdout = current('stdout');
export const stderr = current('stderr');

/** A `SystemExit` that nothing catches ends a Python program without a traceback. */
function endQuietly(error: unknown): void {
  if (!(error instanceof SystemExit)) return;
  const [status = 0] = error.args;
  if (typeof status === 'string') stderr.write(`${status}\n`);
  process.exit(typeof status === 'string' ? 1 : Number(status));
}

export function exit(status: Dynamic = null): never {
  globalThis.process?.off('uncaughtExceptionMonitor', endQuietly).on('uncaughtExceptionMonitor', endQuietly);
  throw Object.assign(isNone(status) ? new SystemExit() : new SystemExit(status), { code: status });
}

export function setrecursionlimit(): void {}
