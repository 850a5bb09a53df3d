/** Python's `os.path`. Paths are joined and split at `/`, which Windows accepts too. */
import { type Dynamic, OSError, asTuple } from '../core/index.js';
import { fspath, nodeModule, onFile } from './support/node.js';

export const sep = '/';

export const isabs = (path: Dynamic): boolean => /^(\/|[A-Za-z]:[\\/])/.test(fspath(path));

export const join = (...parts: Dynamic[]): string =>
  parts
    .map(fspath)
    .reduce((path, part) => (isabs(part) ? part : /(^|\/)$/.test(path) ? path + part : `${path}/${part}`));

export function split(path: Dynamic): string[] {
  const text = fspath(path);
  const cut = text.lastIndexOf('/') + 1;
  return asTuple([text.slice(0, cut).replace(/(?<=[^/])\/+$/, ''), text.slice(cut)]);
}

export const dirname = (path: Dynamic): string => split(path)[0];
export const basename = (path: Dynamic): string => split(path)[1];

export function splitext(path: Dynamic): string[] {
  const text = fspath(path);
  const [extension] = /(?<=[^.].*)\.[^.]*$/.exec(basename(text)) ?? [''];
  return asTuple([text.slice(0, text.length - extension.length), extension]);
}

export function normpath(path: Dynamic): string {
  const root = fspath(path).startsWith('/') ? '/' : '';
  const kept: string[] = [];
  for (const part of fspath(path).split('/')) {
    if (part === '..' && (kept.length > 0 ? kept.at(-1) !== '..' : root)) kept.pop();
    else if (part !== '' && part !== '.') kept.push(part);
  }
  return root + kept.join('/') || '.';
}

export const abspath = (path: Dynamic): string => normpath(isabs(path) ? path : join(process.cwd(), path));
export const realpath = (path: Dynamic): string =>
  exists(path) ? onFile(path, (fs, text) => fs.realpathSync(text)) : abspath(path);
export const expanduser = (path: Dynamic): string =>
  fspath(path).replace(/^~(?=\/|$)/, () => nodeModule('node:os').homedir());

export function relpath(path: Dynamic, start: Dynamic = '.'): string {
  const [to, from] = [path, start].map((one) => abspath(one).split('/').filter(Boolean));
  while (to.length > 0 && to[0] === from[0]) for (const parts of [to, from]) parts.shift();
  return [...from.map(() => '..'), ...to].join('/') || '.';
}

const statsOf = (path: Dynamic) => onFile(path, (fs, text) => fs.statSync(text));

function isFound(path: Dynamic, kind?: 'isFile' | 'isDirectory'): boolean {
  try {
    const stats = statsOf(path);
    return kind === undefined || stats[kind]();
  } catch (error) {
    if (error instanceof OSError) return false;
    throw error;
  }
}

export const exists = (path: Dynamic): boolean => isFound(path);
export const isfile = (path: Dynamic): boolean => isFound(path, 'isFile');
export const isdir = (path: Dynamic): boolean => isFound(path, 'isDirectory');
export const getsize = (path: Dynamic): number => statsOf(path).size;
export const getmtime = (path: Dynamic): number => statsOf(path).mtimeMs / 1000;
