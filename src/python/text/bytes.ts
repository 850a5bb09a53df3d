/** Python's `bytes` is a `Uint8Array`. Its methods are those of `str`, run on one character for each byte. */
import {
  type AnyFunction,
  type Dynamic,
  TypeError,
  UnicodeDecodeError,
  ValueError,
  def,
  isInt,
  iter,
} from '../core/index.js';
import * as strMethods from './methods.js';
import { charactersOf, isBytes } from './repr.js';

/** Python's `bytes`: from a count of zeros, some ints, or a string and its encoding. */
export const bytes = Object.assign(
  def('bytes(source=, encoding=)', (source: Dynamic = 0, encoding?: string): Uint8Array => {
    if (isInt(source)) return new Uint8Array(Number(source));
    if (typeof source === 'string') {
      if (encoding === undefined) throw new TypeError('string argument without an encoding');
      return strMethods.encode(source, encoding);
    }
    const codes = [...iter(source)];
    if (!codes.every((code) => isInt(code) && code >= 0 && code < 256))
      throw new ValueError('bytes must be in range(0, 256)');
    return Uint8Array.from(codes);
  }),
  { fromhex: (text: string): Uint8Array => Uint8Array.from(text.match(/\S\S/g) ?? [], (pair) => parseInt(pair, 16)) },
);

export const decode = def(
  'decode(self, encoding=, errors=)',
  (self: Uint8Array, encoding?: string, errors: string = 'strict'): string => {
    if (/^latin[-_]?1$/i.test(encoding ?? '')) return charactersOf(self);
    if (!(encoding === 'ascii' && self.every((code) => code < 128))) strMethods.checkEncoding(encoding);
    try {
      const text = new TextDecoder('utf-8', { fatal: errors === 'strict', ignoreBOM: true }).decode(self);
      return errors === 'ignore' ? text.replaceAll('\ufffd', '') : text;
    } catch {
      throw new UnicodeDecodeError("'utf-8' codec can't decode these bytes");
    }
  },
);

/** Converts each string or each `bytes`, also within a list or a tuple. */
function converted(value: Dynamic, convert: (piece: Dynamic) => unknown): Dynamic {
  if (typeof value === 'string' || isBytes(value)) return convert(value);
  if (!Array.isArray(value)) return value;
  const items = value.map((item) => converted(item, convert));
  return Object.isFrozen(value) ? Object.freeze(items) : items;
}

/** An operation on strings, as the same on bytes. */
export const onBytes =
  (operation: AnyFunction): AnyFunction =>
  (...args) =>
    converted(operation(...converted(args, charactersOf)), (text: string) =>
      Uint8Array.from(text, (character) => character.charCodeAt(0)),
    );

const SHARED = 'count endswith find index partition replace rfind rpartition split startswith strip lstrip rstrip';

export const BYTES_METHODS: Readonly<Record<string, AnyFunction>> = {
  ...Object.fromEntries(SHARED.split(' ').map((name) => [name, onBytes((strMethods as Dynamic)[name])])),
  decode,
  join: (self, parts) => onBytes(strMethods.join)(self, [...iter(parts)]),
  hex: (self: Uint8Array) => Array.from(self, (code) => code.toString(16).padStart(2, '0')).join(''),
};
