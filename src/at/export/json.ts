/** Checks parsed JSON against the form that it should have, and gives it that type. */
import { LIMITS, checkIntact, checkLimit, damaged, quote } from '../io/refusal.js';

/** Reads the value at `path`, to which it may push and pop. */
export type Reader<Value> = (value: unknown, path: (string | number)[]) => Value;
export type Read<Form> = Form extends Reader<infer Value> ? Value : never;
type Readers = Record<string, Reader<unknown>>;

export function parseJson<Value>(text: string, name: string, form: Reader<Value>): Value {
  let parsed: unknown;
  try {
    // Quoted, an int64 is not rounded.
    parsed = JSON.parse(text.replace(/(?<="as_int": ?)-?\d{16,}/g, '"$&"'));
  } catch {
    throw damaged(`${name} is not valid JSON`);
  }
  return form(parsed, [name]);
}

export function matching<Value>(what: string, accepts: (value: unknown) => boolean): Reader<Value> {
  return (value, path) => {
    checkIntact(accepts(value), () => `${quote(path.join('/'))} should be ${what}`);
    return value as Value;
  };
}

export const anything: Reader<unknown> = (value) => value;
export const text = matching<string>('a string', (value) => typeof value === 'string');
export const flag = matching<boolean>('true or false', (value) => typeof value === 'boolean');
export const integer = matching<number>('an integer', Number.isInteger);
const array = matching<unknown[]>('a list', Array.isArray);
const table = matching<Record<string, unknown>>(
  'an object',
  (value) => value !== null && typeof value === 'object' && !Array.isArray(value),
);

function below<Value>(form: Reader<Value>, value: unknown, path: (string | number)[], key: string | number): Value {
  checkLimit(path.push(key), LIMITS.nesting, 'levels of nesting');
  const result = form(value, path);
  path.pop();
  return result;
}

export function mapped<From, To>(form: Reader<From>, convert: (value: From) => To): Reader<To> {
  return (value, path) => convert(form(value, path));
}

export function optional<Value>(form: Reader<Value>): Reader<Value | null> {
  return (value, path) => (value === undefined || value === null ? null : form(value, path));
}

export function list<Item>(item: Reader<Item>): Reader<Item[]> {
  return (value, path) => array(value, path).map((one, position) => below(item, one, path, position));
}

export function dictionary<Item>(item: Reader<Item>): Reader<Map<string, Item>> {
  return (value, path) =>
    new Map(Object.entries(table(value, path)).map(([key, one]) => [key, below(item, one, path, key)]));
}

/** An object with these fields. Others are dropped, since each minor version of the format adds some. */
export function fields<Form extends Readers>(form: Form): Reader<{ [Key in keyof Form]: Read<Form[Key]> }> {
  return (value, path) => {
    const given = table(value, path);
    const result: Record<string, unknown> = {};
    for (const key in form) result[key] = below(form[key], given[key], path, key);
    return result as { [Key in keyof Form]: Read<Form[Key]> };
  };
}

/** An object with one field, whose name says how to read it. `otherwise` stands for a name that is not listed. */
export function tagged<Value>(form: Record<string, Reader<Value>>, otherwise?: (tag: string) => Value): Reader<Value> {
  return (value, path) => {
    const entries = Object.entries(table(value, path));
    checkIntact(entries.length === 1, () => `${quote(path.join('/'))} should have one field`);
    const [[tag, body]] = entries;
    if (Object.hasOwn(form, tag)) return below(form[tag], body, path, tag);
    checkIntact(otherwise, () => `${quote(path.join('/'))} has the unknown field ${quote(tag)}`);
    return otherwise(tag);
  };
}
