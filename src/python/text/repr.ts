/** Python's `repr` and `str`, for every kind of value. */
import { Tensor, device, nn } from '../../index.js';
import {
  type Dynamic,
  KeyError,
  NotImplemented,
  className,
  entriesOf,
  hasMethod,
  id,
  isClass,
  isComplex,
  isDefined,
  isFloat,
  isNone,
  isRecord,
  isSize,
  isTuple,
  typeName,
} from '../core/index.js';
import { complexRepr, floatRepr } from './floats.js';
import { resultRepr } from './results.js';

export const isBytes = (value: unknown): value is Uint8Array => value instanceof Uint8Array;

export const charactersOf = (data: Uint8Array): string =>
  Array.from(data, (code) => String.fromCharCode(code)).join('');

const ESCAPES: Readonly<Record<string, string>> = { '\n': '\\n', '\r': '\\r', '\t': '\\t', '\\': '\\\\', "'": "\\'" };

function escaped(character: string): string {
  const code = character.codePointAt(0) as number;
  const [mark, width] = code < 0x100 ? ['x', 2] : code < 0x10000 ? ['u', 4] : ['U', 8];
  return ESCAPES[character] ?? `\\${mark}${code.toString(16).padStart(width, '0')}`;
}

function quoted(text: string): string {
  const body = text.replace(/\\|(?! )[\p{C}\p{Z}]/gu, escaped);
  return text.includes("'") && !text.includes('"') ? `"${body}"` : `'${body.replace(/'/g, escaped)}'`;
}

const toAscii = (text: string): string => text.replace(/\P{ASCII}/gu, escaped);

const listed = (items: Iterable<unknown>): string => Array.from(items, (item) => repr(item)).join(', ');

/** The braces and what is between them, whatever the mapping's class. */
export const dictRepr = (mapping: Dynamic): string =>
  `{${entriesOf(mapping)
    .map(([key, value]) => `${repr(key)}: ${repr(value)}`)
    .join(', ')}}`;

function arrayRepr(items: unknown[]): string {
  if (isSize(items)) return `torch.Size([${listed(items)}])`;
  const plain = (): string =>
    isTuple(items) ? `(${listed(items)}${items.length === 1 ? ',' : ''})` : `[${listed(items)}]`;
  return resultRepr(items, repr) ?? plain();
}

function setRepr(items: Set<unknown>): string {
  const name = items.constructor === Set ? 'set' : typeName(items);
  if (items.size === 0) return `${name}()`;
  return name === 'set' ? `{${listed(items)}}` : `${name}({${listed(items)}})`;
}

/** The containers that are being printed, so that one which holds itself ends. */
const open = new Set<object>();

function containerRepr(container: object): string {
  if (open.has(container)) return Array.isArray(container) ? '[...]' : '{...}';
  open.add(container);
  try {
    if (Array.isArray(container)) return arrayRepr(container);
    return container instanceof Set ? setRepr(container) : dictRepr(container);
  } finally {
    open.delete(container);
  }
}

function qualifiedName(Kind: Dynamic): string {
  if (Kind === Tensor) return 'torch.Tensor';
  if (Kind === nn.Parameter) return 'torch.nn.parameter.Parameter';
  if (Object.hasOwn(Kind, '__module__')) return `${Kind.__module__}.${className(Kind)}`;
  return isDefined(Kind) ? `__main__.${className(Kind)}` : Kind.name;
}

const address = (value: object): string => `0x${id(value).toString(16).padStart(12, '0')}`;

/** The library's own objects print themselves. */
const printsItself = (value: object): boolean =>
  value instanceof nn.Module ||
  (hasMethod(value, 'toString') && ![Object, Function].some(({ prototype }) => value.toString === prototype.toString));

const isDevice = (value: object): boolean => value instanceof device('cpu').constructor;

const argumentsOf = (error: Dynamic): unknown[] => error.args ?? [error.message];

function objectRepr(value: Dynamic): string {
  if (isClass(value))
    return hasMethod(value, '__class_repr__') ? value.__class_repr__() : `<class '${qualifiedName(value)}'>`;
  if (Array.isArray(value) || value instanceof Map || value instanceof Set || isRecord(value))
    return containerRepr(value);
  if (value instanceof Error) return `${value.name}(${listed(argumentsOf(value))})`;
  if (isBytes(value)) return `b${toAscii(quoted(charactersOf(value)))}`;
  if (isDevice(value)) return `device(type='${value.type}'${isNone(value.index) ? '' : `, index=${value.index}`})`;
  if (printsItself(value) && !hasMethod(value as unknown, '__str__')) return value.toString();
  if (typeName(value) === 'function') return `<function ${value.name || '<lambda>'} at ${address(value)}>`;
  return `<${value.constructor?.name ? qualifiedName(value.constructor) : 'generator'} object at ${address(value)}>`;
}

/** Python's `repr`. */
export function repr(value: unknown): string {
  if (isNone(value)) return 'None';
  if (typeof value === 'boolean') return value ? 'True' : 'False';
  if (typeof value === 'string') return quoted(value);
  if (hasMethod(value, '__repr__') && !isClass(value)) return value.__repr__();
  if (isFloat(value)) return floatRepr(Number(value));
  if (isComplex(value)) return complexRepr(value.real, value.imag);
  if (typeof value === 'symbol') return value === NotImplemented ? 'NotImplemented' : `${value.description}`;
  return Object(value) === value ? objectRepr(value) : String(value);
}

function messageOf(error: Error): string {
  if (!('args' in error)) return error.message;
  const args = argumentsOf(error);
  if (args.length !== 1) return args.length === 0 ? '' : repr(args);
  return error instanceof KeyError ? repr(args[0]) : str(args[0]);
}

/** Python's `str`. */
export function str(value?: unknown): string {
  if (arguments.length === 0) return '';
  if (typeof value === 'string') return value;
  if (Object(value) !== value || isClass(value)) return repr(value);
  if (hasMethod(value, '__str__')) return value.__str__();
  if (value instanceof Error) return messageOf(value);
  return isDevice(value as object) ? String(value) : repr(value);
}

/** Python's `ascii`. */
export function ascii(value: unknown): string {
  return toAscii(repr(value));
}
