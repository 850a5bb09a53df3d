/** Python's `print`, and the two streams that it writes to. */
import { type Arguments, type Keywords, splitArguments } from '../core/index.js';
import { str } from './repr.js';

/** Whatever `print` can write to. */
export interface Writable {
  write(text: string): unknown;
  flush?(): void;
}

/** The process's stream in Node. In a browser, the console, which gets whole lines. */
class StandardStream implements Writable {
  #unfinished = '';

  constructor(private readonly kind: 'stdout' | 'stderr') {}

  write(text: string): number {
    const stream = globalThis.process?.[this.kind];
    if (stream) stream.write(text);
    else {
      const lines = (this.#unfinished + text).split('\n');
      this.#unfinished = lines.pop() as string;
      for (const line of lines) console[this.kind === 'stdout' ? 'log' : 'warn'](line);
    }
    return text.length;
  }

  flush(): void {
    if (this.#unfinished !== '') this.write('\n');
  }

  isatty(): boolean {
    return globalThis.process?.[this.kind]?.isTTY === true;
  }
}

/** `sys.stdout` and `sys.stderr`. Replace one to capture what a program prints. */
export const streams: Record<'stdout' | 'stderr', Writable> = {
  stdout: new StandardStream('stdout'),
  stderr: new StandardStream('stderr'),
};

/** Python's `print`, with its keywords `sep`, `end`, `file` and `flush`. */
export function print(...args: Arguments): void {
  const [given, keywords] = splitArguments(args);
  // Any other object literal is a dict that the tensor library gave, such as an optimizer's defaults.
  const isDict = Object.keys(keywords).some((name) => !/^(sep|end|file|flush)$/.test(name));
  const [values, { sep, end, file }]: [Arguments, Keywords] = isDict ? [args, {}] : [given, keywords];
  (file ?? streams.stdout).write(values.map((value) => str(value)).join(sep ?? ' ') + (end ?? '\n'));
}
