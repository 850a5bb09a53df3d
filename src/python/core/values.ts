/** How Python's plain values are told apart in JavaScript. */
import { type Dynamic, Scalar } from '../../index.js';

export type { Dynamic };

export const isNone = (value: unknown): value is null | undefined => value === null || value === undefined;

export const isInt = (value: unknown): value is number | bigint =>
  Number.isSafeInteger(value) || typeof value === 'bigint';

export const isComplex = (value: unknown): value is Scalar => value instanceof Scalar && value.isComplex;

/** A float is any number that is no safe integer, or a whole one in a `Scalar`. */
export const isFloat = (value: unknown): value is number =>
  typeof value === 'number' ? !Number.isSafeInteger(value) : value instanceof Scalar && !value.isComplex;

/** A bool, an int or a float. `Number(value)` reads any of them. */
export const isReal = (value: unknown): value is number =>
  typeof value === 'number' || typeof value === 'boolean' || typeof value === 'bigint' || isFloat(value);

/** Marks a number as a float. A whole one is boxed, and still works with JavaScript's arithmetic and `<`. */
export const asFloat = (value: number): number =>
  Number.isSafeInteger(value) ? (Scalar.float(value) as unknown as number) : value;

/** An int: a number where that is exact, and otherwise a bigint. */
export const asInt = (value: bigint): number =>
  Number.isSafeInteger(Number(value)) ? Number(value) : (value as unknown as number);

/** A tuple is a frozen array. */
export const isTuple = (value: unknown): value is Dynamic[] => Array.isArray(value) && Object.isFrozen(value);

export const isList = (value: unknown): value is Dynamic[] => Array.isArray(value) && !Object.isFrozen(value);

/** Makes a tuple of an array that nobody else holds. */
export const asTuple = <Items extends readonly unknown[]>(items: Items): Items => Object.freeze(items);

const sizes = new WeakSet<object>();

/** A shape that prints as `torch.Size([…])` and not as a tuple. */
export function Size(items: Iterable<number> = []): number[] {
  const size = asTuple([...items]);
  sizes.add(size);
  return size;
}

/** The library's own shapes are frozen, and guard against an index of -1. */
export const isSize = (value: unknown): value is number[] =>
  sizes.has(value as object) || (isTuple(value) && Object.hasOwn(value, '-1'));

/** An object literal. As the last argument of a call it holds the keywords; anywhere else it counts as a dict. */
export function isRecord(value: unknown): value is Record<string, Dynamic> {
  if (typeof value !== 'object' || value === null || Symbol.toStringTag in value) return false;
  const prototype = Object.getPrototypeOf(value);
  return prototype === Object.prototype || prototype === null;
}

export const isDict = (value: unknown): value is Map<Dynamic, Dynamic> | Record<string, Dynamic> =>
  value instanceof Map || isRecord(value);

const heldRecords = new WeakSet<object>();

/** Notes that translated code has got a value, so that an object literal such as a parameter group stays a dict. */
export function held<Value>(value: Value): Value {
  if (isRecord(value)) heldRecords.add(value);
  return value;
}

/** Whether a call's last argument holds its keywords. */
export const areKeywords = (value: unknown): value is Record<string, Dynamic> =>
  isRecord(value) && !heldRecords.has(value);

/** Whether a value has to be called with `new`. */
export const isClass = (value: unknown): value is Class =>
  typeof value === 'function' && Object.getOwnPropertyDescriptor(value, 'prototype')?.writable === false;

export type Class = (new (...args: Dynamic[]) => Dynamic) & Record<string, Dynamic>;

/** Whether a value defines a method such as `__len__`. */
export function hasMethod<Name extends string>(
  value: unknown,
  name: Name,
): value is Record<Name, (...args: Dynamic[]) => Dynamic> {
  return !isNone(value) && typeof (value as Record<string, unknown>)[name] === 'function';
}

/** What an operator's method returns to leave the work to the other operand. */
export const NotImplemented: Dynamic = Symbol('NotImplemented');

/** Python's `__name__`. A class that has an attribute called `name` keeps its own under that key. */
export const className = (Kind: Dynamic): string => (Object.hasOwn(Kind, '__name__') ? Kind.__name__ : Kind.name);

/** Python's `type(value).__name__`. */
export function typeName(value: unknown): string {
  if (isNone(value)) return 'NoneType';
  if (typeof value === 'boolean') return 'bool';
  if (typeof value === 'string') return 'str';
  if (isReal(value)) return isFloat(value) ? 'float' : 'int';
  if (isComplex(value)) return 'complex';
  if (isRecord(value)) return 'dict';
  if (isClass(value)) return 'type';
  const { constructor } = value as object;
  if (constructor === Array) return isSize(value) ? 'Size' : isTuple(value) ? 'tuple' : 'list';
  if (value instanceof Uint8Array) return 'bytes';
  if (constructor === Map) return 'dict';
  if (constructor === Function) return 'function';
  return (constructor && className(constructor)) || 'generator';
}

/** Gives a class the name that Python prints, which a minifier would lose. */
export function named<Target extends object>(name: string, target: Target): Target {
  return Object.defineProperty(target, 'name', { value: name, configurable: true });
}
