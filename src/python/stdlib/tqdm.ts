/** The `tqdm` package: a progress line on the error stream, drawn only in a terminal. */
import { range } from '../builtins/index.js';
import { type Arguments, Dict, type Dynamic, Signature, isFloat, iter, named, splitArguments } from '../core/index.js';
import { len } from '../operators/index.js';
import { format, print, str } from '../text/index.js';
import { Sized } from './collections-abc.js';
import { stderr } from './sys.js';

/** The other keywords only change how the bar looks. */
const SIGNATURE = new Signature('tqdm', 'iterable=, desc=, total=, leave=, *, disable=, initial=, **looks');
const REDRAW_MS = 100;

export class tqdm {
  desc: string;
  total: number | null;
  n: number;
  postfix = '';
  disable: boolean;
  private readonly iterable: Dynamic;
  private readonly leave: boolean;
  private drawnAt = 0;

  constructor(...args: Arguments) {
    const [iterable, desc, total, leave = true, disable, initial = 0] = SIGNATURE.bind(args);
    [this.iterable, this.desc, this.leave, this.n] = [iterable, desc ?? '', leave, initial];
    this.total = total ?? (Sized.__instancecheck__(iterable) ? len(iterable) : null);
    this.disable = disable === true;
  }

  static write(text: string, ...keywords: Arguments): void {
    print(text, ...keywords);
  }

  write(text: string, ...keywords: Arguments): void {
    tqdm.write(text, ...keywords);
  }

  private draw(text: string): void {
    if (!this.disable && stderr.isatty()) stderr.write(`\r\x1b[K${text}`);
    this.drawnAt = performance.now();
  }

  refresh(): void {
    const count = this.total ? `${format(this.n / this.total, '4.0%')} ${this.n}/${this.total}` : `${this.n}it`;
    this.draw([this.desc, count, this.postfix && `[${this.postfix}]`].filter(Boolean).join(' '));
  }

  update(...args: Arguments): void {
    const [[count], { n = count ?? 1 }] = splitArguments(args);
    this.n += n;
    if (performance.now() - this.drawnAt > REDRAW_MS) this.refresh();
  }

  set_description(desc: string): void {
    this.desc = desc ? `${desc}: ` : '';
  }

  set_description_str(desc: string): void {
    this.desc = desc;
  }

  set_postfix(...sources: Arguments): void {
    const shown = new Dict(...sources).items().filter(([name]) => name !== 'refresh');
    this.postfix = shown
      .map(([name, value]) => `${name}=${isFloat(value) ? format(value, '.3g') : str(value)}`)
      .join(', ');
  }

  set_postfix_str(text: string): void {
    this.postfix = text;
  }

  close(): void {
    if (this.leave) this.refresh();
    else this.draw('');
    if (this.leave && !this.disable && stderr.isatty()) stderr.write('\n');
    this.disable = true;
  }

  *[Symbol.iterator](): Generator<Dynamic> {
    try {
      for (const item of iter(this.iterable)) {
        yield item;
        this.update();
      }
    } finally {
      this.close();
    }
  }

  __len__(): number {
    return this.total ?? len(this.iterable);
  }

  __enter__(): this {
    return this;
  }

  __exit__(): void {
    this.close();
  }
}
named('tqdm', tqdm);

export function trange(...args: Arguments): tqdm {
  const [bounds, keywords] = splitArguments(args);
  return new tqdm(range(...bounds), keywords);
}
