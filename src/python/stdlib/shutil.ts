/** Python's `shutil`. */
import { type Dynamic, def } from '../core/index.js';
import { rename } from './os.js';
import { basename, isdir, join } from './os-path.js';
import { fspath, onFile } from './support/node.js';

export const rmtree = def('rmtree(path, ignore_errors=)', (path: Dynamic, force: boolean = false): void =>
  onFile(path, (fs, text) => fs.rmSync(text, { recursive: true, force })),
);

export function copyfile(from: Dynamic, to: Dynamic): Dynamic {
  onFile(from, (fs, text) => fs.copyFileSync(text, fspath(to)));
  return to;
}

const targetOf = (from: Dynamic, to: Dynamic): Dynamic => (isdir(to) ? join(to, basename(from)) : to);

export const copy = (from: Dynamic, to: Dynamic): Dynamic => copyfile(from, targetOf(from, to));

export function move(from: Dynamic, to: Dynamic): Dynamic {
  const target = targetOf(from, to);
  rename(from, target);
  return target;
}
