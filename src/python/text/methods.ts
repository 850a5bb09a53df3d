/** The methods of Python's `str`, as functions of the string. */
import {
  Dict,
  type Dynamic,
  TypeError,
  ValueError,
  asTuple,
  def,
  entriesOf,
  isNone,
  iter,
  typeName,
} from '../core/index.js';
import { aligned, lengthOf } from './format.js';

export { formatMap as format_map, formatString as format } from './templates.js';

type Optional<Value> = Value | null | undefined;
type Bounds = [start?: Optional<number>, end?: Optional<number>];

export const lower = (self: string): string => self.toLowerCase();
export const upper = (self: string): string => self.toUpperCase();
export const casefold = (self: string): string => lower(upper(self));
export const capitalize = (self: string): string => lower(self).replace(/^./su, upper);
export const title = (self: string): string => self.replace(/\p{Cased}+/gu, capitalize);
export const swapcase = (self: string): string =>
  self.replace(/./gsu, (one) => (isupper(one) ? lower(one) : upper(one)));

export const isalnum = (self: string): boolean => /^[\p{L}\p{N}]+$/u.test(self);
export const isalpha = (self: string): boolean => /^\p{L}+$/u.test(self);
export const isascii = (self: string): boolean => /^\p{ASCII}*$/u.test(self);
export const isdecimal = (self: string): boolean => /^\p{Nd}+$/u.test(self);
export const isdigit = (self: string): boolean => /^[\p{Nd}²³¹⁰⁴-⁹₀-₉①-⑨]+$/u.test(self);
export const isnumeric = (self: string): boolean => /^\p{N}+$/u.test(self);
export const isidentifier = (self: string): boolean => /^[\p{XID_Start}_]\p{XID_Continue}*$/u.test(self);
export const islower = (self: string): boolean => self === lower(self) && self !== upper(self);
export const isupper = (self: string): boolean => self === upper(self) && self !== lower(self);
export const istitle = (self: string): boolean => self === title(self) && self !== lower(self);
export const isprintable = (self: string): boolean => !/(?! )[\p{C}\p{Z}]/u.test(self);
export const isspace = (self: string): boolean => self !== '' && [...self].every(isSpace);

// oxlint-disable-next-line no-control-regex -- Python counts the separators among white space.
const isSpace = (character: string): boolean => /[\p{White_Space}\x1c-\x1f]/u.test(character);
const among = (chars: Optional<string>) => (isNone(chars) ? isSpace : (character: string) => chars.includes(character));

export function lstrip(self: string, chars?: Optional<string>): string {
  const [characters, isStripped] = [[...self], among(chars)];
  const start = characters.findIndex((character) => !isStripped(character));
  return start < 0 ? '' : characters.slice(start).join('');
}

export function rstrip(self: string, chars?: Optional<string>): string {
  const [characters, isStripped] = [[...self], among(chars)];
  return characters.slice(0, characters.findLastIndex((character) => !isStripped(character)) + 1).join('');
}

export const strip = (self: string, chars?: Optional<string>): string => lstrip(rstrip(self, chars), chars);

export const removeprefix = (self: string, prefix: string): string =>
  self.startsWith(prefix) ? self.slice(prefix.length) : self;
export const removesuffix = (self: string, suffix: string): string =>
  self.endsWith(suffix) ? self.slice(0, self.length - suffix.length) : self;

export const ljust = (self: string, width: number, fill = ' '): string => aligned(self, width, '<', fill);
export const rjust = (self: string, width: number, fill = ' '): string => aligned(self, width, '>', fill);

/** An odd fill goes on the left if the width is odd too, unlike in a format spec. */
export function center(self: string, width: number, fill = ' '): string {
  const room = width - lengthOf(self);
  return aligned(room > 0 && room % 2 === 1 && width % 2 === 1 ? fill + self : self, width, '^', fill);
}

export const zfill = (self: string, width: number): string =>
  self.replace(/^[+-]?/, (sign) => sign + '0'.repeat(Math.max(0, width - lengthOf(self))));

export const expandtabs = def('expandtabs(self, tabsize=)', (self: string, tabsize: number = 8): string =>
  self.replace(
    /([^\t\n\r]*)\t/g,
    (_, text) => text + ' '.repeat(tabsize > 0 ? tabsize - (lengthOf(text) % tabsize) : 0),
  ),
);

/** The text between the bounds and where it starts, or null if the bounds hold not even an empty string. */
function between(self: string, [start, end]: Bounds): [text: string, start: number] | null {
  const length = lengthOf(self);
  const [from, to] = [start ?? 0, end ?? length].map((bound) => (bound < 0 ? Math.max(0, bound + length) : bound));
  if (from > Math.min(to, length)) return null;
  return [length === self.length ? self.slice(from, to) : [...self].slice(from, to).join(''), from];
}

const searching =
  (method: 'indexOf' | 'lastIndexOf') =>
  (self: string, sub: string, ...bounds: Bounds): number => {
    const range = between(self, bounds);
    const found = range?.[0][method](sub) ?? -1;
    return range === null || found < 0 ? -1 : lengthOf(range[0].slice(0, found)) + range[1];
  };

export const find = searching('indexOf');
export const rfind = searching('lastIndexOf');

function required(position: number): number {
  if (position < 0) throw new ValueError('substring not found');
  return position;
}

export const index = (self: string, sub: string, ...bounds: Bounds): number => required(find(self, sub, ...bounds));
export const rindex = (self: string, sub: string, ...bounds: Bounds): number => required(rfind(self, sub, ...bounds));

export function count(self: string, sub: string, ...bounds: Bounds): number {
  const text = between(self, bounds)?.[0];
  if (text === undefined) return 0;
  return sub === '' ? lengthOf(text) + 1 : text.split(sub).length - 1;
}

export const startswith = (self: string, prefix: string | readonly string[], ...bounds: Bounds): boolean =>
  [prefix].flat().some((one) => between(self, bounds)?.[0].startsWith(one));
export const endswith = (self: string, suffix: string | readonly string[], ...bounds: Bounds): boolean =>
  [suffix].flat().some((one) => between(self, bounds)?.[0].endsWith(one));

/** Joins the parts, of which only the first `limit` gaps get `first`. */
const rejoined = (parts: string[], limit: number, first: string, later: string): string =>
  parts.map((part, i) => (i === 0 ? part : (limit < 0 || i <= limit ? first : later) + part)).join('');

export const replace = def(
  'replace(self, old, new, count=)',
  (self: string, old: string, replacement: string, limit: number = -1): string =>
    rejoined(old === '' ? ['', ...self, ''] : self.split(old), limit, replacement, old),
);

function splitFromLeft(self: string, sep: Optional<string>, maxsplit: number): string[] {
  if (sep === '') throw new ValueError('empty separator');
  if (isNone(sep)) {
    // oxlint-disable-next-line no-control-regex -- As in `isSpace`.
    const words = [...self.matchAll(/[^\p{White_Space}\x1c-\x1f]+/gu)];
    const rest = maxsplit >= 0 && words.length > maxsplit ? [self.slice(words.splice(maxsplit)[0].index)] : [];
    return [...words.map(([word]) => word), ...rest];
  }
  const parts = self.split(sep);
  return maxsplit >= 0 && parts.length > maxsplit
    ? [...parts.slice(0, maxsplit), parts.slice(maxsplit).join(sep)]
    : parts;
}

const reversed = (text: string): string => [...text].reverse().join('');

export const split = def(
  'split(self, sep=, maxsplit=)',
  (self: string, sep?: Optional<string>, maxsplit: number = -1): string[] => splitFromLeft(self, sep, maxsplit),
);

export const rsplit = def(
  'rsplit(self, sep=, maxsplit=)',
  (self: string, sep?: Optional<string>, maxsplit: number = -1): string[] =>
    splitFromLeft(reversed(self), sep && reversed(sep), maxsplit)
      .map(reversed)
      .reverse(),
);

const BREAKS = '\\n\\v\\f\\r\\x1c-\\x1e\\x85\\u2028\\u2029';
const LINE = new RegExp(`(?!$)([^${BREAKS}]*)(?:\\r\\n|[${BREAKS}])?`, 'g');

export const splitlines = def('splitlines(self, keepends=)', (self: string, keepends: boolean = false): string[] =>
  Array.from(self.matchAll(LINE), ([line, text]) => (keepends ? line : text)),
);

export function partition(self: string, sep: string): string[] {
  const [head, tail] = split(self, sep, 1);
  return asTuple(tail === undefined ? [head, '', ''] : [head, sep, tail]);
}

export function rpartition(self: string, sep: string): string[] {
  const [head, tail] = rsplit(self, sep, 1);
  return asTuple(tail === undefined ? ['', '', head] : [head, sep, tail]);
}

export function join(self: string, iterable: Dynamic): string {
  const items = [...iter(iterable)];
  const wrong = items.findIndex((item) => typeof item !== 'string');
  if (wrong >= 0) throw new TypeError(`sequence item ${wrong}: expected str instance, ${typeName(items[wrong])} found`);
  return items.join(self);
}

/** A static method in Python, so it takes no string of its own. */
export function maketrans(from: Dynamic, to?: string, removed = ''): Dict {
  const code = (key: string | number) => (typeof key === 'string' ? key.codePointAt(0) : key);
  const pairs = to === undefined ? entriesOf(from) : [...from].map((key, i) => [key, code([...to][i])]);
  return new Dict([...pairs, ...[...removed].map((key) => [key, null])].map(([key, value]) => [code(key), value]));
}

export const translate = (self: string, table: Dict): string =>
  self.replace(/./gsu, (character) => {
    const found = table.get(character.codePointAt(0), character) ?? '';
    return typeof found === 'number' ? String.fromCodePoint(found) : found;
  });

export function checkEncoding(encoding: Optional<string>): void {
  if (isNone(encoding) || /^utf[-_]?8$/i.test(encoding)) return;
  throw new ValueError(`only the UTF-8 encoding is supported, not '${encoding}'`);
}

/** Bytes are a `Uint8Array`. */
export const encode = def('encode(self, encoding=, errors=)', (self: string, encoding?: string): Uint8Array => {
  if (!(encoding === 'ascii' && isascii(self))) checkEncoding(encoding);
  return new TextEncoder().encode(self);
});
