/** Text with gaps to fill: `'%d' % n` and `'{}'.format(n)`. */
import { Tensor } from '../../index.js';
import {
  type Arguments,
  AttributeError,
  type Dynamic,
  IndexError,
  KeyError,
  TypeError,
  ValueError,
  hasMethod,
  isDict,
  isFloat,
  isReal,
  isTuple,
  splitArguments,
  typeName,
} from '../core/index.js';
import { type Spec, format, formatFloat, formatInt, formatText, numberIn } from './format.js';
import { ascii, repr, str } from './repr.js';

const CONVERSIONS: Readonly<Record<string, (value: unknown) => string>> = { s: str, r: repr, a: ascii };

function itemOf(container: Dynamic, key: string | number): unknown {
  if (hasMethod(container as unknown, '__getitem__')) return container.__getitem__(key);
  if (container instanceof Tensor) return container.select(0, key as number);
  if (container instanceof Map ? container.has(key) : Object.hasOwn(Object(container), key)) {
    return container instanceof Map ? container.get(key) : container[key];
  }
  if (hasMethod(container, '__missing__')) return container.__missing__(key);
  throw Array.isArray(container) ? new IndexError(`${typeName(container)} index out of range`) : new KeyError(key);
}

function asNumber(value: unknown): unknown {
  if (value instanceof Tensor) return numberIn(value);
  return hasMethod(value, '__float__') ? value.__float__() : value;
}

function converted(value: unknown, spec: Spec): string {
  const { type } = spec;
  const plain = { fill: ' ', width: spec.width, align: spec.align === '<' ? '<' : '>', type: '' };
  if (type in CONVERSIONS) return formatText(CONVERSIONS[type](value), { ...plain, precision: spec.precision });
  if (type === 'c') return formatText(typeof value === 'string' ? value : String.fromCodePoint(Number(value)), plain);
  const number = asNumber(value);
  if (/[eEfFgG]/.test(type)) {
    if (!isReal(number)) throw new TypeError(`must be real number, not ${typeName(value)}`);
    return formatFloat(Number(number), spec);
  }
  const isDecimal = /[diu]/.test(type);
  if (!isReal(number) || (!isDecimal && isFloat(number as unknown))) {
    const wanted = isDecimal ? 'a real number' : 'an integer';
    throw new TypeError(`%${type} format: ${wanted} is required, not ${typeName(value)}`);
  }
  const whole = typeof number === 'bigint' ? number : BigInt(Math.trunc(Number(number)));
  return formatInt(whole, isDecimal ? { ...spec, type: 'd' } : spec);
}

const DIRECTIVE = /%(?:\(([^)]*)\))?([-+ #0]*)(\*|\d+)?(?:\.(\*|\d*))?[hlL]?(.?)/gs;

/** Python's `template % values`. */
export function percent(template: string, values: unknown): string {
  const waiting = isTuple(values) ? [...values] : [values];
  const take = () => {
    if (waiting.length === 0) throw new TypeError('not enough arguments for format string');
    return waiting.shift();
  };
  const count = (text: string) => Number(text === '*' ? take() : text);
  const text = template.replace(DIRECTIVE, (whole, key, flags: string, widthText, precisionText, type: string, at) => {
    if (whole === '%%') return '%';
    if (type === '') throw new ValueError('incomplete format');
    const width = count(widthText ?? '0');
    const precision = precisionText === undefined ? undefined : count(precisionText);
    const value = key === undefined ? take() : itemOf(values, key);
    if (!/[sracdiuoxXeEfFgG]/.test(type)) {
      const code = type.charCodeAt(0).toString(16);
      throw new ValueError(`unsupported format character '${type}' (0x${code}) at index ${at + whole.length - 1}`);
    }
    const align = flags.includes('-') || width < 0 ? '<' : flags.includes('0') ? '=' : '>';
    const [fill, sign] = [align === '=' ? '0' : ' ', ['+', ' '].find((mark) => flags.includes(mark))];
    const isAlternate = flags.includes('#');
    return converted(value, { fill, align, sign, isAlternate, width: Math.abs(width), precision, type });
  });
  const mayBeLeft = isDict(values) || (Array.isArray(values) && !isTuple(values));
  if (waiting.length > 0 && !mayBeLeft) throw new TypeError('not all arguments converted during string formatting');
  return text;
}

/** Follows `.name` and `[key]` from a value. */
function follow(start: unknown, path: string): unknown {
  return [...path.matchAll(/\.([^.[]+)|\[([^\]]+)\]/g)].reduce((value: Dynamic, [, name, key]) => {
    if (name === undefined) return itemOf(value, /^\d+$/.test(key) ? Number(key) : key);
    const found = name === '__name__' ? value.name : name === '__class__' ? value.constructor : value[name];
    if (found === undefined) throw new AttributeError(`'${typeName(value)}' object has no attribute '${name}'`);
    return found;
  }, start);
}

const FIELD = /\{\{|\}\}|\{([^{}!:.[]*)((?:\[[^\]]*\]|[^{}!:[])*)(?:!(.))?(?::((?:[^{}]|\{[^{}]*\})*))?\}|[{}]/gs;

function fill(template: string, positional: readonly unknown[], named: unknown): string {
  let next = 0;
  const argument = (name: string) => {
    if (/\D/.test(name)) return itemOf(named, name);
    const position = name === '' ? next++ : Number(name);
    if (position < positional.length) return positional[position];
    throw new IndexError(`Replacement index ${position} out of range for positional args tuple`);
  };
  const expand = (text: string): string =>
    text.replace(FIELD, (whole, name, path, conversion, spec = '') => {
      if (whole.length === 1) throw new ValueError(`Single '${whole}' encountered in format string`);
      if (name === undefined) return whole[0];
      const value = follow(argument(name), path);
      if (conversion !== undefined && !(conversion in CONVERSIONS)) {
        throw new ValueError(`Unknown conversion specifier ${conversion}`);
      }
      return format(conversion === undefined ? value : CONVERSIONS[conversion](value), expand(spec));
    });
  return expand(template);
}

/** Python's `template.format(…)`. */
export const formatString = (template: string, ...args: Arguments): string => fill(template, ...splitArguments(args));

/** Python's `template.format_map(mapping)`. */
export const formatMap = (template: string, mapping: unknown): string => fill(template, [], mapping);
