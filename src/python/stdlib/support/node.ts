/** Node's modules, fetched in a way that no bundler follows. */
import {
  FileExistsError,
  FileNotFoundError,
  OSError,
  PermissionError,
  TypeError,
  hasMethod,
  typeName,
  unsupported,
} from '../../core/index.js';
import { repr } from '../../text/index.js';

interface Modules {
  'node:crypto': typeof import('node:crypto');
  'node:fs': typeof import('node:fs');
  'node:os': typeof import('node:os');
}

/** @internal */
export const nodeModule = <Name extends keyof Modules>(name: Name): Modules[Name] =>
  (globalThis.process?.getBuiltinModule?.(name) as Modules[Name]) ?? unsupported(`what needs ${name} outside Node`);

const FAULTS: Readonly<Record<string, [typeof OSError, string]>> = {
  ENOENT: [FileNotFoundError, '[Errno 2] No such file or directory'],
  EACCES: [PermissionError, '[Errno 13] Permission denied'],
  EEXIST: [FileExistsError, '[Errno 17] File exists'],
  ENOTDIR: [OSError, '[Errno 20] Not a directory'],
  EISDIR: [OSError, '[Errno 21] Is a directory'],
  ENOTEMPTY: [OSError, '[Errno 39] Directory not empty'],
};

/** The text of a path, which may be a `Path`. */
export function fspath(path: unknown): string {
  if (typeof path === 'string') return path;
  if (hasMethod(path, '__fspath__')) return path.__fspath__();
  throw new TypeError(`expected str, bytes or os.PathLike object, not ${typeName(path)}`);
}

/** @internal Does something with a file, and turns Node's errors into Python's. */
export function onFile<Result>(path: unknown, action: (fs: Modules['node:fs'], path: string) => Result): Result {
  const text = fspath(path);
  try {
    return action(nodeModule('node:fs'), text);
  } catch (error) {
    const { code = '', message, syscall } = error as NodeJS.ErrnoException;
    if (syscall === undefined) throw error;
    throw code in FAULTS ? new FAULTS[code][0](`${FAULTS[code][1]}: ${repr(text)}`) : new OSError(message);
  }
}
