/** Python's `re`, on JavaScript's regular expressions. */
import {
  type AnyFunction,
  Dict,
  type Dynamic,
  Exception,
  IndexError,
  TypeError,
  asTuple,
  call,
  def,
  define,
  iter,
  named,
  typeName,
} from '../core/index.js';
import { repr } from '../text/index.js';
import { lru_cache } from './functools.js';
import { FLAGS, type Translated, translate } from './support/regex.js';

export const { i: IGNORECASE, m: MULTILINE, s: DOTALL, u: UNICODE, x: VERBOSE, a: ASCII } = FLAGS;
export const { i: I, m: M, s: S, u: U, x: X, a: A } = FLAGS;

export class PatternError extends Exception {}
named('PatternError', PatternError);
export { PatternError as error };

type Group = number | string;

const ESCAPES: Readonly<Record<string, string>> = { n: '\n', t: '\t', r: '\r', '\\': '\\' };

export class Match {
  constructor(
    readonly re: Pattern,
    private readonly found: RegExpExecArray,
  ) {}

  private numberOf(group: Group): number {
    const number = typeof group === 'string' ? this.re.groupindex.get(group, -1) : group;
    if (!(number >= 0 && number < this.found.length)) throw new IndexError('no such group');
    return number;
  }

  get string(): string {
    return this.found.input;
  }

  get lastgroup(): string | null {
    const ends = this.re.groupindex.items().map(([name]) => ({ name, end: this.end(name) }));
    return ends.reduce((last, one) => (one.end > last.end ? one : last), { name: null as string | null, end: -1 }).name;
  }

  group(...groups: Group[]): Dynamic {
    return groups.length > 1 ? asTuple(groups.map((one) => this.group(one))) : this.__getitem__(groups[0] ?? 0);
  }

  groups(fallback: Dynamic = null): Dynamic[] {
    return asTuple(this.found.slice(1).map((text) => text ?? fallback));
  }

  groupdict(): Dict {
    return new Dict(this.re.groupindex.items().map(([name, number]) => [name, this.group(number)]));
  }

  span(group: Group = 0): number[] {
    return asTuple([...(this.found.indices?.[this.numberOf(group)] ?? [-1, -1])]);
  }

  start(group: Group = 0): number {
    return this.span(group)[0];
  }

  end(group: Group = 0): number {
    return this.span(group)[1];
  }

  expand(template: string): string {
    return template.replace(/\\(?:g<(\w+)>|(\d\d?)|(.))/gs, (whole, name, number = name, letter) => {
      if (letter === undefined) return this.group(/^\d/.test(number) ? Number(number) : number) ?? '';
      if (/[a-z]/i.test(letter) && !(letter in ESCAPES)) throw new PatternError(`bad escape ${whole}`);
      return ESCAPES[letter] ?? whole;
    });
  }

  __getitem__(group: Group): string | null {
    return this.found[this.numberOf(group)] ?? null;
  }

  __repr__(): string {
    return `<re.Match object; span=${repr(this.span())}, match=${repr(this.group())}>`;
  }
}

export class Pattern {
  readonly groups: number;
  readonly groupindex: Dict<string, number>;
  private readonly expressions: Readonly<Record<'search' | 'match' | 'fullmatch', RegExp>>;

  constructor(
    readonly pattern: string,
    { source, flags, groups }: Translated,
  ) {
    this.groups = groups.length;
    this.groupindex = new Dict(groups.flatMap((name, i) => (name === null ? [] : [[name, i + 1]])));
    const build = (text: string, kind: string) => new RegExp(text, `dv${kind}${flags & FLAGS.i ? 'i' : ''}`);
    try {
      this.expressions = {
        search: build(source, 'g'),
        match: build(source, 'y'),
        fullmatch: build(`(?:${source})$`, 'y'),
      };
    } catch (error) {
      throw new PatternError(`${repr(pattern)}: ${(error as Error).message.replace(/.*: /s, '')}`);
    }
  }

  private run(kind: keyof Pattern['expressions'], text: string, position: number): Match | null {
    if (typeof text !== 'string') throw new TypeError(`expected string or bytes-like object, got '${typeName(text)}'`);
    const found = Object.assign(this.expressions[kind], { lastIndex: position }).exec(text);
    return found && new Match(this, found);
  }

  /** The first `limit` matches, or with 0 all. */
  private matches(text: string, limit = 0): Match[] {
    if (this.search(text) === null) return [];
    const all = [...text.matchAll(Object.assign(this.expressions.search, { lastIndex: 0 }))];
    return all.slice(0, limit || undefined).map((found) => new Match(this, found));
  }

  /** The text around the matches, with what `between` makes of each. */
  private interleaved(text: string, matches: Match[], between: (match: Match) => Dynamic[]): Dynamic[] {
    const pieces = matches.flatMap((match, i) => [
      text.slice(matches[i - 1]?.end() ?? 0, match.start()),
      ...between(match),
    ]);
    return [...pieces, text.slice(matches.at(-1)?.end() ?? 0)];
  }

  search(string: string, pos = 0): Match | null {
    return this.run('search', string, pos);
  }

  match(string: string, pos = 0): Match | null {
    return this.run('match', string, pos);
  }

  fullmatch(string: string, pos = 0): Match | null {
    return this.run('fullmatch', string, pos);
  }

  finditer(string: string): IterableIterator<Match> {
    return iter(this.matches(string));
  }

  findall(string: string): Dynamic[] {
    return this.matches(string).map((match) => (this.groups > 1 ? match.groups('') : (match.group(this.groups) ?? '')));
  }

  split(string: string, maxsplit = 0): Dynamic[] {
    return this.interleaved(string, this.matches(string, maxsplit), (match) => match.groups());
  }

  subn(repl: Dynamic, string: string, count = 0): [string, number] {
    const matches = this.matches(string, count);
    const replacement = (match: Match) => [typeof repl === 'string' ? match.expand(repl) : call(repl, match)];
    return asTuple([this.interleaved(string, matches, replacement).join(''), matches.length]);
  }

  sub(repl: Dynamic, string: string, count = 0): string {
    return this.subn(repl, string, count)[0];
  }

  __repr__(): string {
    return `re.compile(${repr(this.pattern)})`;
  }

  static {
    const [finding, replacing] = ['string, pos=', 'repl, string, count='];
    define(this, {
      search: finding,
      match: finding,
      fullmatch: finding,
      split: 'string, maxsplit=',
      sub: replacing,
      subn: replacing,
    });
  }
}

const compiled = lru_cache(512)((pattern: string, flags: number) => new Pattern(pattern, translate(pattern, flags)));

export const compile = def(
  'compile(pattern, flags=)',
  (pattern: string | Pattern, flags: number = 0): Pattern =>
    pattern instanceof Pattern ? pattern : compiled(pattern, flags),
);

const shortcut = (name: keyof Pattern, parameters: string): AnyFunction =>
  def(`${name}(pattern, ${parameters}, flags=)`, (pattern, ...given) => {
    const flags = given[parameters.split(',').length];
    return (compile(pattern, flags ?? 0) as Dynamic)[name](...given.slice(0, parameters.split(',').length));
  });

export const search = shortcut('search', 'string');
export const match = shortcut('match', 'string');
export const fullmatch = shortcut('fullmatch', 'string');
export const findall = shortcut('findall', 'string');
export const finditer = shortcut('finditer', 'string');
export const split = shortcut('split', 'string, maxsplit=');
export const sub = shortcut('sub', 'repl, string, count=');
export const subn = shortcut('subn', 'repl, string, count=');

export const escape = (text: string): string => text.replace(/[()[\]{}?*+\-|^$\\.&~# \t-\r]/g, '\\$&');
