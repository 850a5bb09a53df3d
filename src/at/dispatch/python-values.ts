/** What Python's own functions and classes take beyond ATen's types, and how translated code spells it. */
import { type Dynamic, Scalar, Tensor, isPlainObject } from '../core/index.js';
import { isKeywords } from './signature.js';

/** A whole float comes in a `Scalar`. */
export const numeric = <Value>(value: Value): Value => (value instanceof Scalar ? (value.real as Value) : value);

/** An array of a generator, a set or a range. Anything else is left as it is. */
export function listed(value: unknown): Dynamic {
  const isOther = value instanceof Tensor || value instanceof Map || Array.isArray(value);
  return typeof value === 'object' && !isOther && Symbol.iterator in Object(value) ? [...(value as [])] : value;
}

/** A dict of settings as an object of plain numbers. */
export function plain<Fields extends object>(given: Fields | ReadonlyMap<string, unknown>): Fields {
  if (!isPlainObject(given) && !(given instanceof Map)) return given as Fields;
  const entries = given instanceof Map ? [...given] : Object.entries(given);
  const itemsOf = (items: readonly unknown[]): unknown =>
    Object.isFrozen(items) ? Object.freeze(items.map(numeric)) : items.map(numeric);
  return Object.fromEntries(
    entries.map(([key, value]) => [key, Array.isArray(value) ? itemsOf(value) : numeric(value)]),
  );
}

/** What Python makes of a value where it wants a `type`: any iterable is a list, `0` is false, and `True` is 1. */
export function coerced(value: unknown, type: string): unknown {
  const items = type.includes('[') ? listed(value) : value;
  if (Array.isArray(items)) return items.map((item) => coerced(item, type.replace(/\[\d*\]/g, '')));
  if (type === 'bool') return value === null || value === 0 || value === 1 ? Boolean(value) : value;
  if (!/\bint\b/.test(type)) return value;
  return typeof value === 'boolean' ? Number(value) : numeric(value);
}

/**
 * A call's values with its first parameters by position, also where they came as keywords.
 * `inOrder('params', { params, lr })` gives `[params, { lr }]`.
 */
export function inOrder<Values extends unknown[]>(names: string, ...values: Values): Values {
  while (values.length > 0 && values.at(-1) === undefined) values.pop();
  for (const name of names.split(' ').slice(Math.max(values.length - 1, 0))) {
    const last = values.at(-1);
    if (!isKeywords(last) || !Object.hasOwn(last, name) || '__getitem__' in last) break;
    const { [name]: value, ...others } = last;
    values.splice(-1, 1, value);
    if (Object.keys(others).length === 0) break;
    values.push(others);
  }
  return values;
}
