/** Python's `os`: files, folders and the environment. */
import { Dict, type Dynamic, asTuple, def, hasMethod } from '../core/index.js';
import { exists, isdir, join } from './os-path.js';
import { abstractType } from './support/abstract.js';
import { fspath, nodeModule, onFile } from './support/node.js';

export * as path from './os-path.js';
export { sep } from './os-path.js';
export { fspath };

export const name: string = globalThis.process?.platform === 'win32' ? 'nt' : 'posix';
export const linesep = '\n';
export const devnull: string = name === 'nt' ? 'nul' : '/dev/null';
export const PathLike = abstractType('PathLike', (value) => hasMethod(value, '__fspath__'));

/** A copy, made on import. */
export const environ: Dict<string, string> = new Dict(Object.entries(globalThis.process?.env ?? {}));

export const getenv = def(
  'getenv(key, default=)',
  (key: string, fallback: Dynamic = null): Dynamic => environ.get(key, fallback),
);
export const getcwd = (): string => process.cwd();
export const getpid = (): number => process.pid;
export const chdir = (path: Dynamic): void => onFile(path, (_, text) => process.chdir(text));
export const cpu_count = (): number => globalThis.navigator?.hardwareConcurrency ?? nodeModule('node:os').cpus().length;

export const listdir = (path: Dynamic = '.'): string[] => onFile(path, (fs, text) => fs.readdirSync(text));
export const mkdir = (path: Dynamic): void => onFile(path, (fs, text) => fs.mkdirSync(text));
export const rmdir = (path: Dynamic): void => onFile(path, (fs, text) => fs.rmdirSync(text));
export const remove = (path: Dynamic): void => onFile(path, (fs, text) => fs.unlinkSync(text));
export const rename = (from: Dynamic, to: Dynamic): void => onFile(from, (fs, text) => fs.renameSync(text, fspath(to)));
export { remove as unlink, rename as replace };

export const makedirs = def(
  'makedirs(name, mode=, exist_ok=)',
  (path: Dynamic, mode?: number, exist_ok = false): void => {
    onFile(path, (fs, text) => fs.mkdirSync(text, { mode, recursive: exist_ok || !exists(text) }));
  },
);

export function* walk(top: Dynamic): Generator<[string, string[], string[]]> {
  const names = isdir(top) ? listdir(top) : undefined;
  if (names === undefined) return;
  const folders = names.filter((one) => isdir(join(top, one)));
  yield asTuple([fspath(top), folders, names.filter((one) => !isdir(join(top, one)))]);
  for (const folder of folders.map((one) => join(top, one))) {
    if (!onFile(folder, (fs) => fs.lstatSync(folder)).isSymbolicLink()) yield* walk(folder);
  }
}
