/** Python's `tempfile`. */
import { type Arguments, type Dynamic, def } from '../core/index.js';
import { open } from './io.js';
import { remove } from './os.js';
import { join } from './os-path.js';
import { rmtree } from './shutil.js';
import { nodeModule, onFile } from './support/node.js';

export const gettempdir = (): string => nodeModule('node:os').tmpdir();

const freshPath = (suffix?: string, prefix?: string, folder?: Dynamic): string =>
  join(folder ?? gettempdir(), `${prefix ?? 'tmp'}${crypto.randomUUID().slice(0, 8)}${suffix ?? ''}`);

export const mktemp = def('mktemp(suffix=, prefix=, dir=)', freshPath);

export const mkdtemp = def(
  'mkdtemp(suffix=, prefix=, dir=)',
  (suffix?: string, prefix?: string, folder?: Dynamic): string =>
    onFile(freshPath(suffix, prefix, folder), (fs, path) => (fs.mkdirSync(path, 0o700), path)),
);

export class TemporaryDirectory {
  readonly name: string;

  constructor(...args: Arguments) {
    this.name = mkdtemp(...args);
  }

  cleanup(): void {
    rmtree(this.name, true);
  }

  __enter__(): string {
    return this.name;
  }

  __exit__(): void {
    this.cleanup();
  }
}

/** It is open for writing only: read it again by its `name`. */
export const NamedTemporaryFile = def(
  'NamedTemporaryFile(mode=, *, encoding=, suffix=, prefix=, dir=, delete=)',
  (
    mode: string = 'wb',
    encoding?: string,
    suffix?: string,
    prefix?: string,
    folder?: Dynamic,
    deletes = true,
  ): Dynamic => {
    const path = freshPath(suffix, prefix, folder);
    onFile(path, (fs) => fs.writeFileSync(path, '', { flag: 'wx', mode: 0o600 }));
    const file = open(path, mode.replace('+', ''), { encoding });
    const { close } = file;
    file.close = () => {
      if (deletes && !file.closed) remove(path);
      close.call(file);
    };
    return file;
  },
);
