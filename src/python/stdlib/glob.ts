/** Python's `glob`. */
import { type Dynamic, def } from '../core/index.js';
import { fnmatch } from './fnmatch.js';
import { listdir } from './os.js';
import { exists, isdir, join } from './os-path.js';
import { fspath } from './support/node.js';

export const glob = def(
  'glob(pathname, *, recursive=, include_hidden=)',
  (pattern: Dynamic, recursive = false, include_hidden = false): string[] => {
    const isShown = (name: string, part: string) => include_hidden || !name.startsWith('.') || part.startsWith('.');
    const within = (folder: string, part: string): string[] => {
      if (!/[*?[]/.test(part)) return [join(folder, part)].filter(exists);
      if (!isdir(folder || '.')) return [];
      const names = listdir(folder || '.').filter((name) => fnmatch(name, part) && isShown(name, part));
      const found = names.map((name) => join(folder, name));
      if (part !== '**' || !recursive) return found;
      return [folder, ...found.flatMap((path) => (isdir(path) ? within(path, part) : [path]))];
    };
    const text = fspath(pattern);
    const parts = text.split('/').filter(Boolean);
    const found = parts.reduce(
      (paths, part) => paths.flatMap((path) => within(path, part)),
      [text.startsWith('/') ? '/' : ''],
    );
    return found.filter(Boolean);
  },
);
