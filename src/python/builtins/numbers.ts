import { Scalar, Tensor } from '../../index.js';
import {
  type Arguments,
  type Dynamic,
  OverflowError,
  Signature,
  TypeError,
  ValueError,
  asFloat,
  asInt,
  asTuple,
  def,
  hasMethod,
  isFloat,
  isNone,
  isReal,
  typeName,
} from '../core/index.js';
import { floordiv, mod, mul } from '../operators/index.js';
import { toFloat } from '../operators/numbers.js';
import { format, repr } from '../text/index.js';

function parseInteger(text: string, base: number): number {
  const [, sign, digits] = /^([+-]?)(?:0[box](?=.))?([\da-z]+(?:_[\da-z]+)*)$/i.exec(text.trim()) ?? [];
  const values = [...(digits ?? '').replaceAll('_', '')].map((digit) => Number.parseInt(digit, base));
  if (digits === undefined || values.some(Number.isNaN) || (base === 10 && /[box]/i.test(text))) {
    throw new ValueError(`invalid literal for int() with base ${base}: ${repr(text)}`);
  }
  const size = values.reduce((total, digit) => total * BigInt(base) + BigInt(digit), 0n);
  return asInt(sign === '-' ? -size : size);
}

function onlyItem(tensor: Tensor): unknown {
  if (tensor.numel() !== 1) throw new ValueError('only one element tensors can be converted to Python scalars');
  return tensor.item();
}

/** Python's `int`. */
export function int(value: Dynamic = 0, base: number | { base: number } = 10): number {
  if (typeof value === 'string') return parseInteger(value, typeof base === 'number' ? base : base.base);
  if (value instanceof Tensor) return int(onlyItem(value));
  if (hasMethod(value, '__int__')) return value.__int__();
  if (!isReal(value)) {
    throw new TypeError(
      `int() argument must be a string, a bytes-like object or a real number, not '${typeName(value)}'`,
    );
  }
  if (!isFloat(value)) return asInt(BigInt(value));
  if (Number.isNaN(Number(value))) throw new ValueError('cannot convert float NaN to integer');
  if (!Number.isFinite(Number(value))) throw new OverflowError('cannot convert float infinity to integer');
  return asInt(BigInt(Math.trunc(value)));
}

int.from_bytes = def(
  'from_bytes(bytes, byteorder=, *, signed=)',
  (data: Uint8Array, order = 'big', isSigned = false) => {
    const codes = order === 'big' ? [...data] : [...data].reverse();
    const value = codes.reduce((total, code) => (total << 8n) | BigInt(code), 0n);
    return asInt(isSigned ? BigInt.asIntN(8 * codes.length, value) : value);
  },
);

function parseReal(text: string): number {
  const bare = text.trim().toLowerCase();
  if (/^[+-]?inf(inity)?$/.test(bare)) return bare.startsWith('-') ? -Infinity : Infinity;
  if (/^[+-]?nan$/.test(bare)) return Number.NaN;
  const digits = bare.replace(/(?<=\d)_(?=\d)/g, '');
  if (/^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/.test(digits)) return Number(digits);
  throw new ValueError(`could not convert string to float: ${repr(text)}`);
}

/** Python's `float`. It is also how translated code marks a whole number, such as `2.0`, as a float. */
export function float(value: Dynamic = 0): number {
  if (isReal(value)) return asFloat(Number(value));
  if (typeof value === 'string') return asFloat(parseReal(value));
  if (value instanceof Tensor) return float(onlyItem(value));
  if (hasMethod(value, '__float__')) return float(value.__float__());
  throw new TypeError(`float() argument must be a string or a real number, not '${typeName(value)}'`);
}

/** Python's `complex`. */
export const complex = (real: Dynamic = 0, imag: Dynamic = 0): Dynamic => Scalar.complex(toFloat(real), toFloat(imag));

const ROUND = new Signature('round', 'number, ndigits=');

/** Python's `round`: a half goes to the even neighbour. */
export function round(...args: Arguments): Dynamic {
  const [value, digits] = ROUND.bind(args);
  if (hasMethod(value, '__round__')) return isNone(digits) ? value.__round__() : value.__round__(digits);
  if (!isReal(value)) throw new TypeError(`type ${typeName(value)} doesn't define __round__ method`);
  if (isNone(digits)) return isFloat(value) && Number.isFinite(Number(value)) ? int(format(value, '.0f')) : int(value);
  if (digits >= 0) return isFloat(value) ? float(format(value, `.${digits}f`)) : int(value);
  const rounded = mul(round(asFloat(Number(value) / 10 ** -digits)), 10 ** -digits);
  return isFloat(value) ? float(rounded) : rounded;
}

export const divmod = (a: Dynamic, b: Dynamic): Dynamic[] => asTuple([floordiv(a, b), mod(a, b)]);

export const bin = (value: number): string => format(value, '#b');
export const oct = (value: number): string => format(value, '#o');
export const hex = (value: number): string => format(value, '#x');
export const chr = (code: number): string => String.fromCodePoint(code);

export function ord(character: string): number {
  const { length } = [...character];
  if (length !== 1) throw new TypeError(`ord() expected a character, but string of length ${length} found`);
  return character.codePointAt(0) as number;
}

function marked(value: Dynamic): Dynamic {
  if (Array.isArray(value)) return value.map(marked);
  return typeof value === 'number' ? asFloat(value) : Scalar.complex(value.real, value.imag);
}

/** Reads a tensor's or an array's numbers as Python's. An int or a bool of NumPy's is a plain one already. */
function read(source: Dynamic, method: 'item' | 'tolist'): Dynamic {
  if (Object(source) !== source) return source;
  const values = source[method]();
  const isInexact = source instanceof Tensor && (source.is_floating_point() || source.is_complex());
  return isInexact ? marked(values) : values;
}

/** `tensor.item()`, with a whole float kept a float. */
export const item = (tensor: Dynamic): number => read(tensor, 'item');

/** `tensor.tolist()`, with whole floats kept floats. */
export const tolist = (tensor: Dynamic): Dynamic => read(tensor, 'tolist');
