/** Python's `collections.abc`. `isinstance` recognises the built-in values, and a subclass gets the usual methods. */
import { Tensor } from '../../index.js';
import { Range, list } from '../builtins/index.js';
import {
  type Dynamic,
  KeyError,
  PyObject,
  asTuple,
  callable,
  hasMethod,
  isDict,
  isList,
  isNone,
  isRecord,
  mro,
  named,
  pairsOf,
} from '../core/index.js';
import { deque } from './support/deque.js';
import { abstractType } from './support/abstract.js';

const isIterable = (value: Dynamic): boolean =>
  !isNone(value) && (typeof value[Symbol.iterator] === 'function' || isRecord(value) || hasMethod(value, '__iter__'));
const isSized = (value: Dynamic): boolean =>
  hasMethod(value as unknown, '__len__') ||
  value instanceof Tensor ||
  isDict(value) ||
  (isIterable(value) && (value.length ?? value.size) !== undefined);
const isSequence = (value: unknown): boolean =>
  typeof value === 'string' || [Array, Range, deque].some((Kind) => value instanceof Kind);

export const Iterable = abstractType('Iterable', isIterable);
export const Iterator = abstractType('Iterator', (value) => hasMethod(value, 'next') || hasMethod(value, '__next__'));
export const Generator = abstractType('Generator', (value) => hasMethod(value, 'next') && hasMethod(value, 'throw'));
export const Sized = abstractType('Sized', isSized);
export const Collection = abstractType('Collection', (value) => isSized(value) && isIterable(value));
export const Callable = abstractType('Callable', callable);
export const Hashable = abstractType('Hashable', (value) => !(isList(value) || isDict(value) || value instanceof Set));
export const Sequence = abstractType('Sequence', isSequence);
export const MutableSequence = abstractType('MutableSequence', (value) => isList(value) || value instanceof deque);
const AbstractSet = abstractType('Set', (value) => value instanceof Set);

export { AbstractSet as MutableSet, AbstractSet as Set };

export class Mapping extends PyObject {
  static __instancecheck__(value: Dynamic): boolean {
    return mro(value?.constructor).includes(this) || ([Mapping, MutableMapping].includes(this) && isDict(value));
  }

  get(this: Dynamic, key: unknown, fallback: unknown = null): Dynamic {
    try {
      return this.__getitem__(key);
    } catch (error) {
      if (error instanceof KeyError) return fallback;
      throw error;
    }
  }

  keys(): Dynamic[] {
    return list<Dynamic>(this);
  }

  values(this: Dynamic): Dynamic[] {
    return list(this).map((key) => this.__getitem__(key));
  }

  items(this: Dynamic): Dynamic[] {
    return list(this).map((key) => asTuple([key, this.__getitem__(key)]));
  }

  __contains__(key: unknown): boolean {
    return Mapping.prototype.get.call(this, key, Mapping) !== Mapping;
  }
}
named('Mapping', Mapping);

export class MutableMapping extends Mapping {
  update(this: Dynamic, ...sources: Dynamic[]): void {
    for (const [key, value] of sources.flatMap(pairsOf)) this.__setitem__(key, value);
  }

  setdefault(this: Dynamic, key: unknown, fallback: unknown = null): Dynamic {
    if (!this.__contains__(key)) this.__setitem__(key, fallback);
    return this.__getitem__(key);
  }

  pop(this: Dynamic, key: unknown, ...fallback: Dynamic[]): Dynamic {
    if (fallback.length > 0 && !this.__contains__(key)) return fallback[0];
    const value = this.__getitem__(key);
    this.__delitem__(key);
    return value;
  }
}
named('MutableMapping', MutableMapping);
