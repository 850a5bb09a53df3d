/** Python's `pathlib`. */
import { within } from '../builtins/index.js';
import { type Arguments, type Dynamic, ValueError, asTuple, define, iter, named } from '../core/index.js';
import { lt } from '../operators/index.js';
import { repr } from '../text/index.js';
import { glob } from './glob.js';
import { open } from './io.js';
import * as os from './os.js';
import * as paths from './os-path.js';

export class Path {
  /** The root, if the path is absolute, and then each name. */
  readonly parts: readonly string[];

  constructor(...segments: Dynamic[]) {
    const text = paths.join('', ...segments);
    const names = text.split('/').filter((name) => name !== '' && name !== '.');
    this.parts = asTuple(text.startsWith('/') ? ['/', ...names] : names);
  }

  static cwd(): Path {
    return new Path(os.getcwd());
  }

  static home(): Path {
    return new Path('~').expanduser();
  }

  get name(): string {
    return paths.basename(this.parts.at(-1) ?? '');
  }

  get stem(): string {
    return paths.splitext(this.name)[0];
  }

  get suffix(): string {
    return paths.splitext(this.name)[1];
  }

  get parent(): Path {
    return this.name === '' ? this : new Path(...this.parts.slice(0, -1));
  }

  get parents(): Path[] {
    return this.name === '' ? [] : [this.parent, ...this.parent.parents];
  }

  joinpath(...segments: Dynamic[]): Path {
    return new Path(this, ...segments);
  }

  with_name(name: string): Path {
    return this.parent.joinpath(name);
  }

  with_suffix(suffix: string): Path {
    return this.with_name(this.stem + suffix);
  }

  relative_to(other: Dynamic): Path {
    const base = new Path(other);
    if (base.parts.every((part, i) => part === this.parts[i])) return new Path(...this.parts.slice(base.parts.length));
    throw new ValueError(`${repr(this.as_posix())} is not in the subpath of ${repr(base.as_posix())}`);
  }

  as_posix(): string {
    return paths.join('', ...this.parts) || '.';
  }

  is_absolute(): boolean {
    return paths.isabs(this);
  }

  absolute(): Path {
    return Path.cwd().joinpath(this);
  }

  resolve(): Path {
    return new Path(paths.realpath(this));
  }

  expanduser(): Path {
    return new Path(paths.expanduser(this));
  }

  exists(): boolean {
    return paths.exists(this);
  }

  is_file(): boolean {
    return paths.isfile(this);
  }

  is_dir(): boolean {
    return paths.isdir(this);
  }

  stat(): Dynamic {
    return { st_size: paths.getsize(this), st_mtime: paths.getmtime(this) };
  }

  iterdir(): IterableIterator<Path> {
    return iter(os.listdir(this).map((name) => this.joinpath(name)));
  }

  glob(pattern: string): IterableIterator<Path> {
    const literal = this.as_posix().replace(/[*?[]/g, '[$&]');
    return iter(
      glob(paths.join(literal, pattern), { recursive: true, include_hidden: true }).map((path) => new Path(path)),
    );
  }

  rglob(pattern: string): IterableIterator<Path> {
    return this.glob(`**/${pattern}`);
  }

  mkdir(mode = 0o777, parents = false, exist_ok = false): void {
    if (parents) os.makedirs(this, mode, exist_ok);
    else if (!(exist_ok && this.is_dir())) os.mkdir(this);
  }

  rmdir(): void {
    os.rmdir(this);
  }

  unlink(missing_ok = false): void {
    if (!missing_ok || this.exists()) os.remove(this);
  }

  rename(target: Dynamic): Path {
    os.rename(this, target);
    return new Path(target);
  }

  touch(): void {
    this.open('a').close();
  }

  open(...args: Arguments): Dynamic {
    return open(this, ...args);
  }

  read_text(encoding?: string): string {
    return this.open({ encoding }).read();
  }

  read_bytes(): Uint8Array {
    return this.open('rb').read();
  }

  write_text(data: string, encoding?: string): number {
    return within(this.open('w', { encoding }), (file) => file.write(data));
  }

  write_bytes(data: Uint8Array): number {
    return within(this.open('wb'), (file) => file.write(data));
  }

  __truediv__(other: Dynamic): Path {
    return this.joinpath(other);
  }

  __rtruediv__(other: Dynamic): Path {
    return new Path(other, this);
  }

  __eq__(other: unknown): boolean {
    return other instanceof Path && other.as_posix() === this.as_posix();
  }

  __lt__(other: Path): boolean {
    return lt(this.parts, other.parts);
  }

  __hash__(): string {
    return this.as_posix();
  }

  __fspath__(): string {
    return this.as_posix();
  }

  __str__(): string {
    return this.as_posix();
  }

  __repr__(): string {
    return `PosixPath(${repr(this.as_posix())})`;
  }

  static {
    define(named('PosixPath', this), {
      mkdir: 'mode=, parents=, exist_ok=',
      unlink: 'missing_ok=',
      read_text: 'encoding=',
      write_text: 'data, encoding=',
    });
  }
}

export { Path as PosixPath, Path as PurePath };
