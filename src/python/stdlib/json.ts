/** Python's `json`. Unlike `JSON`, it keeps `1.0` a float, big ints exact, and numeric keys in their order. */
import { float, int, sorted } from '../builtins/index.js';
import {
  Dict,
  type Dynamic,
  type Keywords,
  TypeError,
  ValueError,
  call,
  def,
  entriesOf,
  isDict,
  isFloat,
  isNone,
  isReal,
  named,
  typeName,
} from '../core/index.js';
import { floatRepr } from '../text/floats.js';

export class JSONDecodeError extends ValueError {}
named('JSONDecodeError', JSONDecodeError);

function scalarText(value: Dynamic): string {
  if (!isFloat(value)) return String(value ?? null);
  return Number.isFinite(Number(value)) ? floatRepr(Number(value)) : String(Number(value));
}

export const dumps = def(
  'dumps(obj, *, indent=, sort_keys=, separators=, ensure_ascii=, default=)',
  (
    root: Dynamic,
    indent?: number | string | null,
    sortsKeys = false,
    separators?: string[],
    isAscii = true,
    convert?: Dynamic,
  ): string => {
    const [comma, colon] = separators ?? [isNone(indent) ? ', ' : ',', ': '];
    const step = typeof indent === 'number' ? ' '.repeat(indent) : indent;
    const escaped = (unit: string) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
    const quoted = (text: string) =>
      isAscii ? JSON.stringify(text).replace(/[^ -~]/g, escaped) : JSON.stringify(text);
    const enclosed = ([open, close]: string, items: string[]) => {
      if (isNone(step) || items.length === 0) return open + items.join(comma) + close;
      return `${open}${`\n${items.join(`${comma}\n`)}`.replaceAll('\n', `\n${step}`)}\n${close}`;
    };
    const keyText = (key: Dynamic) => {
      if (typeof key?.valueOf() === 'string') return quoted(key.valueOf());
      if (isNone(key) || isReal(key)) return quoted(scalarText(key));
      throw new TypeError(`keys must be str, int, float, bool or None, not ${typeName(key)}`);
    };
    const text = (given: Dynamic): string => {
      const value = given?._value_ === undefined ? given : given.valueOf();
      if (typeof value === 'string') return quoted(value);
      if (isNone(value) || (isReal(value) && typeName(value) !== 'float32')) return scalarText(value);
      if (Array.isArray(value)) return enclosed('[]', value.map(text));
      if (isDict(value)) {
        const entries = sortsKeys ? sorted(entriesOf(value)) : entriesOf(value);
        return enclosed(
          '{}',
          entries.map(([key, item]) => keyText(key) + colon + text(item)),
        );
      }
      if (isNone(convert)) throw new TypeError(`Object of type ${typeName(value)} is not JSON serializable`);
      return text(call(convert, value));
    };
    return text(root);
  },
);

const WORDS = new Map<string, unknown>([
  ['null', null],
  ['true', true],
  ['false', false],
]);
const SCALAR = /null|true|false|NaN|-?Infinity|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][-+]?\d+)?/y;
const STRING = /"[^"\\]*(?:\\.[^"\\]*)*"/y;

class Reader {
  private position = 0;

  constructor(
    private readonly text: string,
    private readonly hook: Dynamic,
  ) {}

  /** Skips white space, and then takes what the pattern matches there. */
  take(pattern: RegExp): string | undefined {
    while (/[ \t\n\r]/.test(this.text[this.position] ?? '')) this.position++;
    pattern.lastIndex = this.position;
    const found = pattern.exec(this.text)?.[0];
    this.position += found?.length ?? 0;
    return found;
  }

  fail(problem: string): never {
    const lines = this.text.slice(0, this.position).split('\n');
    const column = lines[lines.length - 1].length + 1;
    throw new JSONDecodeError(`${problem}: line ${lines.length} column ${column} (char ${this.position})`);
  }

  private items<Item>(end: RegExp, read: () => Item): Item[] {
    const items: Item[] = [];
    while (this.take(end) === undefined) {
      if (items.length > 0 && !this.take(/,/y)) this.fail("Expecting ',' delimiter");
      items.push(read());
    }
    return items;
  }

  private entry(): [string, unknown] {
    const key = this.take(STRING) ?? this.fail('Expecting property name enclosed in double quotes');
    if (!this.take(/:/y)) this.fail("Expecting ':' delimiter");
    return [this.decoded(key), this.value()];
  }

  private decoded(literal: string): string {
    try {
      return JSON.parse(literal);
    } catch {
      return this.fail('Invalid escape or control character in the string that ends at');
    }
  }

  value(): unknown {
    if (this.take(/\[/y)) return this.items(/\]/y, () => this.value());
    if (this.take(/\{/y)) {
      const dict = new Dict(this.items(/\}/y, () => this.entry()));
      return isNone(this.hook) ? dict : call(this.hook, dict);
    }
    const token = this.take(STRING) ?? this.take(SCALAR) ?? this.fail('Expecting value');
    if (token.startsWith('"')) return this.decoded(token);
    return WORDS.has(token) ? WORDS.get(token) : /^-?\d+$/.test(token) ? int(token) : float(token);
  }
}

export const loads = def('loads(s, *, object_hook=)', (source: string | Uint8Array, hook?: Dynamic): Dynamic => {
  const reader = new Reader(typeof source === 'string' ? source : new TextDecoder().decode(source), hook);
  const value = reader.value();
  return reader.take(/$/y) === undefined ? reader.fail('Extra data') : value;
});

export const load = (file: Dynamic, options: Keywords = {}): Dynamic => loads(file.read(), options);

export const dump = (value: Dynamic, file: Dynamic, options: Keywords = {}): void =>
  void file.write(dumps(value, options));
