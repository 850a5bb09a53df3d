/** Python's `io`, and the built-in `open`. */
import {
  type Dynamic,
  EOFError,
  OSError,
  TypeError,
  ValueError,
  def,
  isNone,
  iter,
  typeName,
  unsupported,
} from '../core/index.js';
import { decode, print } from '../text/index.js';
import { checkEncoding } from '../text/methods.js';
import { fspath, nodeModule, onFile } from './support/node.js';

/** Text or bytes in memory, with a position. */
abstract class Stream<Data extends string | Uint8Array> {
  closed = false;
  protected position = 0;

  constructor(protected data: Data) {}

  /** The data with `piece` written over it at the position. */
  protected abstract overwritten(piece: Data): Data;

  protected checkOpen(): void {
    if (this.closed) throw new ValueError('I/O operation on closed file.');
  }

  read(size: number | null = -1): Data {
    this.checkOpen();
    const piece = this.data.slice(this.position, isNone(size) || size < 0 ? undefined : this.position + size) as Data;
    this.position += piece.length;
    return piece;
  }

  readline(): Data {
    const { data, position } = this;
    const end = typeof data === 'string' ? data.indexOf('\n', position) : data.indexOf(10, position);
    return this.read(end < 0 ? -1 : end + 1 - position);
  }

  readlines(): Data[] {
    return [...this];
  }

  write(piece: Data): number {
    this.checkOpen();
    if (typeof piece !== typeof this.data) {
      const wanted = typeof this.data === 'string' ? 'write() argument must be str' : 'a bytes-like object is required';
      throw new TypeError(`${wanted}, not ${typeName(piece)}`);
    }
    this.data = this.overwritten(piece);
    this.position += piece.length;
    return piece.length;
  }

  writelines(lines: Dynamic): void {
    for (const line of iter(lines)) this.write(line);
  }

  seek(offset: number, whence = 0): number {
    return (this.position = offset + [0, this.position, this.data.length][whence]);
  }

  tell(): number {
    return this.position;
  }

  getvalue(): Data {
    return this.data;
  }

  flush(): void {}

  close(): void {
    this.closed = true;
  }

  next(): IteratorResult<Data> {
    const value = this.readline();
    return value.length > 0 ? { value } : { done: true, value: undefined };
  }

  [Symbol.iterator](): Iterator<Data> {
    return this;
  }

  __enter__(): this {
    return this;
  }

  __exit__(): void {
    this.close();
  }
}

export class StringIO extends Stream<string> {
  constructor(text = '') {
    super(text);
  }

  protected overwritten(piece: string): string {
    const { data, position } = this;
    return position === data.length
      ? data + piece
      : data.slice(0, position) + piece + data.slice(position + piece.length);
  }
}

export class BytesIO extends Stream<Uint8Array> {
  constructor(bytes: Uint8Array = new Uint8Array()) {
    super(bytes);
  }

  protected overwritten(piece: Uint8Array): Uint8Array {
    const grown = new Uint8Array(Math.max(this.data.length, this.position + piece.length));
    grown.set(this.data);
    grown.set(piece, this.position);
    return grown;
  }

  getbuffer(): Uint8Array {
    return this.data;
  }
}

function refuse(problem: string): never {
  throw new OSError(problem);
}

/** A file that is open for writing. Nothing is held back, so a program that never closes it loses nothing. */
function writer(stream: Stream<Dynamic>, path: string, flag: string): object {
  const descriptor = onFile(path, (fs) => fs.openSync(path, flag));
  return {
    read: () => refuse('not readable'),
    seek: () => unsupported('seek() in a file that is open for writing'),
    overwritten: (piece: Dynamic) => (onFile(path, (fs) => fs.appendFileSync(descriptor, piece)), stream.getvalue()),
    close(): void {
      if (!stream.closed) onFile(path, (fs) => fs.closeSync(descriptor));
      stream.closed = true;
    },
  };
}

export const open = def(
  'open(file, mode=, buffering=, encoding=, errors=, newline=)',
  (
    file: Dynamic,
    mode: string = 'r',
    _buffering?: number,
    encoding?: string,
    errors?: string,
    newline?: string,
  ): Dynamic => {
    const [name, flag] = [fspath(file), mode.replace(/[bt]/, '')];
    if (!/^[rwax]$/.test(flag)) unsupported(`the file mode '${mode}'`);
    checkEncoding(encoding);
    if (flag !== 'r') {
      const stream = mode.includes('b') ? new BytesIO() : new StringIO();
      return Object.assign(stream, { name, mode }, writer(stream, name, flag === 'x' ? 'wx' : flag));
    }
    const bytes = new Uint8Array(onFile(name, (fs) => fs.readFileSync(name)));
    const details = { name, mode, write: () => refuse('not writable') };
    if (mode.includes('b')) return Object.assign(new BytesIO(bytes), details);
    const text = decode(bytes, encoding, errors);
    return Object.assign(new StringIO(isNone(newline) ? text.replace(/\r\n?/g, '\n') : text), details);
  },
);

/** Python's `input`. It reads byte by byte, to leave the next line for the next call. */
export function input(prompt = ''): string {
  print(prompt, { end: '' });
  const [line, byte]: [number[], Uint8Array] = [[], new Uint8Array(1)];
  while (line.at(-1) !== 10 && nodeModule('node:fs').readSync(0, byte) > 0) line.push(byte[0]);
  if (line.length === 0) throw new EOFError('EOF when reading a line');
  return decode(Uint8Array.from(line)).replace(/\r?\n$/, '');
}
