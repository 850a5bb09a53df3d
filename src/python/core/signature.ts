import { Dict } from './dict.js';
import { TypeError } from './errors.js';
import { type Dynamic, areKeywords, asTuple } from './values.js';

/** A call's positional arguments, and then perhaps an object literal with its keywords. */
export type Arguments = Dynamic[];

export type Keywords = Record<string, Dynamic>;

/** Takes a call's arguments apart. */
export function splitArguments(args: ArrayLike<Dynamic>): [positional: Dynamic[], keywords: Keywords] {
  const positional = Array.from(args);
  return [positional, areKeywords(positional.at(-1)) ? positional.pop() : {}];
}

/** The reverse of `splitArguments`. */
export function joinArguments(positional: readonly Dynamic[], keywords: Keywords): Arguments {
  return Object.keys(keywords).length > 0 || areKeywords(positional.at(-1))
    ? [...positional, keywords]
    : [...positional];
}

export interface Parameter {
  readonly name: string;
  readonly kind: 'positional_only' | 'positional' | 'var_positional' | 'keyword_only' | 'var_keyword';
  readonly hasDefault: boolean;
}

function parseParameters(text: string): Parameter[] {
  const words: string[] = text.match(/[^,\s]+/g) ?? [];
  const [slash, star] = [words.indexOf('/'), words.findIndex((word) => word.startsWith('*'))];
  const kindOf = (word: string, position: number): Parameter['kind'] => {
    if (word.startsWith('*')) return word.startsWith('**') ? 'var_keyword' : 'var_positional';
    if (position < slash) return 'positional_only';
    return star >= 0 && position > star ? 'keyword_only' : 'positional';
  };
  return words
    .map((word, i) => ({ name: word.replace(/[*=/]/g, ''), kind: kindOf(word, i), hasDefault: word.endsWith('=') }))
    .filter(({ name }) => name !== '');
}

const plural = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;

function listed(names: readonly string[]): string {
  const quoted = names.map((name) => `'${name}'`);
  return quoted.length < 3 ? quoted.join(' and ') : `${quoted.slice(0, -1).join(', ')}, and ${quoted.at(-1)}`;
}

/** An object literal that a JavaScript caller gave for a dict must not be taken for keywords further on. */
const asValue = (value: unknown): unknown => (areKeywords(value) ? new Dict(value) : value);

/** A function's parameters, written as in Python but without the defaults' values: `x, dim=, *rest, eps=, **kwargs`. */
export class Signature {
  readonly parameters: readonly Parameter[];
  private readonly positional: readonly Parameter[];
  private readonly requiredCount: number;
  private readonly isPlain: boolean;

  /** `defaults` are listed only where something reads them. A function keeps its own in its parameter list. */
  constructor(
    readonly name: string,
    readonly text: string,
    readonly defaults: Keywords = {},
  ) {
    this.parameters = parseParameters(text);
    this.positional = this.parameters.filter(({ kind }) => kind.startsWith('positional'));
    this.requiredCount = this.positional.filter(({ hasDefault }) => !hasDefault).length;
    this.isPlain = this.parameters.every(
      ({ kind, hasDefault }) => kind.startsWith('positional') || (kind === 'keyword_only' && hasDefault),
    );
  }

  /** Whether the arguments already stand where the parameters do. */
  fitsAsGiven(args: ArrayLike<unknown>): boolean {
    const { length } = args;
    return (
      this.isPlain && length >= this.requiredCount && length <= this.positional.length && !areKeywords(args[length - 1])
    );
  }

  /** One value for each parameter: `undefined` for a default, a tuple for `*args` and a dict for `**kwargs`. */
  bind(args: ArrayLike<unknown>): Dynamic[] {
    const [given, keywords] = this.split(args);
    const unused = new Dict(Object.entries(keywords).map(([name, value]) => [name, asValue(value)]));
    const values = this.parameters.map(({ name, kind }, position) => {
      if (kind === 'var_keyword') return unused;
      if (kind === 'var_positional') return asTuple(given.slice(position).map(asValue));
      const isNamed = kind !== 'positional_only' && unused.has(name);
      if (kind === 'keyword_only' || position >= given.length) return isNamed ? unused.pop(name) : undefined;
      if (isNamed) this.fail(`got multiple values for argument '${name}'`);
      return asValue(given[position]);
    });
    if (unused.size > 0 && !this.has('var_keyword'))
      this.fail(`got an unexpected keyword argument '${[...unused.keys()][0]}'`);
    this.checkCount(given.length);
    this.checkMissing(values, given.length);
    return values;
  }

  /** A last object literal that names no parameter, where one is still missing, is a dict such as a `state_dict`. */
  private split(args: ArrayLike<unknown>): [Dynamic[], Keywords] {
    const [given, keywords] = splitArguments(args);
    const isDict =
      given.length < args.length &&
      given.length === this.requiredCount - 1 &&
      !this.parameters.some(({ name }) => Object.hasOwn(keywords, name));
    return isDict ? [[...given, keywords], {}] : [given, keywords];
  }

  private has(kind: Parameter['kind']): boolean {
    return this.parameters.some((parameter) => parameter.kind === kind);
  }

  private checkCount(count: number): void {
    const [least, most] = [this.requiredCount, this.positional.length];
    if (count <= most || this.has('var_positional')) return;
    const takes =
      least === most ? plural(most, 'positional argument') : `from ${least} to ${most} positional arguments`;
    this.fail(`takes ${takes} but ${count} ${count === 1 ? 'was' : 'were'} given`);
  }

  private checkMissing(values: readonly unknown[], count: number): void {
    const missing = this.parameters.filter(
      ({ hasDefault, kind }, i) => values[i] === undefined && !hasDefault && (i >= count || kind === 'keyword_only'),
    );
    if (missing.length === 0) return;
    const isKeyword = missing[0].kind === 'keyword_only';
    const names = missing.filter(({ kind }) => (kind === 'keyword_only') === isKeyword).map(({ name }) => name);
    const noun = `required ${isKeyword ? 'keyword-only' : 'positional'} argument`;
    this.fail(`missing ${plural(names.length, noun)}: ${listed(names)}`);
  }

  private fail(problem: string): never {
    throw new TypeError(`${this.name}() ${problem}`);
  }
}
