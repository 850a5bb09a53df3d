/** Python's `format`, and the mini-language of its specs: `>8.3f`. */
import { Tensor } from '../../index.js';
import { TypeError, ValueError, asFloat, hasMethod, isClass, isFloat, isReal, typeName } from '../core/index.js';
import { fixed, general, scientific, signed, significant, withPointZero } from './floats.js';
import { str } from './repr.js';

export interface Spec {
  fill: string;
  align?: string;
  sign?: string;
  /** Drops the sign of a negative number that rounds to zero. */
  coercesZero?: boolean;
  isAlternate?: boolean;
  padsWithZeros?: boolean;
  width: number;
  grouping?: string;
  precision?: number;
  type: string;
}

const SPEC = /^(?:(.)?([<>=^]))?([-+ ])?(z)?(#)?(0)?(\d+)?([,_])?(?:\.(\d+))?(.)?$/su;

function parseSpec(text: string, kind: string): Spec {
  const match = SPEC.exec(text);
  if (match === null) throw new ValueError(`Invalid format specifier '${text}' for object of type '${kind}'`);
  const [, fill, align, sign, z, hash, zero, width = 0, grouping, precision, type = ''] = match;
  return {
    fill: fill ?? zero ?? ' ',
    align,
    sign,
    coercesZero: z !== undefined,
    isAlternate: hash !== undefined,
    padsWithZeros: zero !== undefined,
    width: Number(width),
    grouping,
    precision: precision === undefined ? undefined : Number(precision),
    type,
  };
}

/** Python counts code points, and JavaScript their halves. */
export const lengthOf = (text: string): number => (/[\ud800-\udfff]/.test(text) ? [...text].length : text.length);

export function aligned(text: string, width: number, align: string, fill = ' '): string {
  const room = Math.max(0, width - lengthOf(text));
  const before = align === '<' ? 0 : align === '^' ? Math.floor(room / 2) : room;
  return fill.repeat(before) + text + fill.repeat(room - before);
}

function unknownCode({ type }: Spec, kind: string): never {
  throw new ValueError(`Unknown format code '${type}' for object of type '${kind}'`);
}

/** Puts the sign, the separators and the padding around a number's text. */
function laidOut(text: string, prefix: string, spec: Spec): string {
  const { fill, width, grouping, type, align = spec.padsWithZeros ? '=' : '>' } = spec;
  const lead = (text.startsWith('-') ? '-' : (spec.sign ?? '').replace('-', '')) + prefix;
  const isDecimal = !/[boxX]/.test(type);
  let [, whole, rest] = (isDecimal ? /^-?(\d*)(.*)/s : /^-?(.*)()/).exec(text) as string[];
  if (grouping !== undefined && whole !== '') {
    const boundary = new RegExp(`\\B(?=(?:.{${isDecimal ? 3 : 4}})+$)`, 'g');
    const least = fill === '0' && align === '=' ? width - lead.length - rest.length : 0;
    while (whole.replace(boundary, grouping).length < least) whole = `0${whole}`;
    whole = whole.replace(boundary, grouping);
  }
  if (align === '=') return lead + aligned(whole + rest, width - lead.length, '>', fill);
  return aligned(lead + whole + rest, width, align, fill);
}

function floatDigits(magnitude: number, { type, precision, isAlternate }: Spec): string {
  if (/[fF%]/.test(type)) return fixed(magnitude, precision ?? 6);
  if (/[eE]/.test(type)) return scientific(significant(magnitude, (precision ?? 6) + 1));
  if (type === '' && precision === undefined) return withPointZero(general(significant(magnitude), 16));
  const count = Math.max(precision ?? 6, 1);
  const [digits, exponent] = significant(magnitude, count);
  const kept = isAlternate ? digits : digits.replace(/(?<!^)0+$/, '');
  return type === '' ? withPointZero(general([kept, exponent], count - 1)) : general([kept, exponent], count);
}

export function formatFloat(value: number, spec: Spec): string {
  const { type } = spec;
  if (!/^[eEfFgGn%]?$/.test(type)) unknownCode(spec, 'float');
  let text = signed(type === '%' ? value * 100 : value, (magnitude) => floatDigits(magnitude, spec));
  if (spec.isAlternate) text = text.replace(/^-?\d+(?=e|$)/, '$&.');
  if (spec.coercesZero) text = text.replace(/^-(?=[0.]+(e|$))/, '');
  return laidOut(/[EFG]/.test(type) ? text.toUpperCase() : type === '%' ? `${text}%` : text, '', spec);
}

const RADIXES: Readonly<Record<string, number>> = { '': 10, d: 10, n: 10, b: 2, o: 8, x: 16, X: 16 };

/** `precision` is the least number of digits, which only `%` formatting allows. */
export function formatInt(value: bigint, spec: Spec): string {
  const { type, precision = 0 } = spec;
  if (type === 'c') return aligned(String.fromCodePoint(Number(value)), spec.width, spec.align ?? '>', spec.fill);
  const radix = RADIXES[type] ?? unknownCode(spec, 'int');
  const text = value.toString(radix).replace(/\w+/, (digits) => digits.padStart(precision, '0'));
  return laidOut(type === 'X' ? text.toUpperCase() : text, spec.isAlternate && radix !== 10 ? `0${type}` : '', spec);
}

export function formatText(text: string, spec: Spec): string {
  const { precision, align = '<', grouping } = spec;
  if (grouping !== undefined) throw new ValueError(`Cannot specify '${grouping}' with '${spec.type || 's'}'.`);
  if (!/^s?$/.test(spec.type)) unknownCode(spec, 'str');
  if (spec.sign !== undefined) {
    throw new ValueError(`${spec.sign === ' ' ? 'Space' : 'Sign'} not allowed in string format specifier`);
  }
  if (align === '=') throw new ValueError("'=' alignment not allowed in string format specifier");
  return aligned(precision === undefined ? text : [...text].slice(0, precision).join(''), spec.width, align, spec.fill);
}

/** The Python number in a tensor of one element. */
export function numberIn(tensor: Tensor): unknown {
  return tensor.is_floating_point() ? asFloat(Number(tensor.item())) : tensor.item();
}

/** Python's `format(value, spec)`, which is also what an f-string does with `{value:spec}`. */
export function format(value: unknown, spec = ''): string {
  if (!isClass(value) && hasMethod(value, '__format__')) return value.__format__(spec);
  if (value instanceof Tensor && value.ndim === 0 && typeName(value) === 'Tensor') return format(numberIn(value), spec);
  if (spec === '') return str(value);
  const kind = typeName(value);
  if (typeof value === 'string') return formatText(value, parseSpec(spec, kind));
  if (!isReal(value)) throw new TypeError(`unsupported format string passed to ${kind}.__format__`);
  const parsed = parseSpec(spec, kind);
  if (isFloat(value as unknown) || /[eEfFgG%]/.test(parsed.type)) return formatFloat(Number(value), parsed);
  if (!/^[bcdnoxX]?$/.test(parsed.type)) unknownCode(parsed, kind);
  if (parsed.precision !== undefined) throw new ValueError('Precision not allowed in integer format specifier');
  return formatInt(BigInt(value), parsed);
}
