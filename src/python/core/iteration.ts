import { IndexError, StopIteration, TypeError, ValueError } from './errors.js';
import { type Dynamic, hasMethod, held, isNone, isRecord, typeName } from './values.js';

/** What Python's `for` finds in a value of this type. */
export type ItemOf<Value> = 0 extends 1 & Value
  ? Dynamic
  : Value extends ReadonlyMap<infer Key, unknown>
    ? Key
    : Value extends Iterable<infer Item>
      ? Item
      : Dynamic;

/** Calls `next` until it throws `End`. */
function* until(End: typeof StopIteration, next: () => unknown): Generator<unknown> {
  for (;;) {
    let item: unknown;
    try {
      item = next();
    } catch (error) {
      if (error instanceof End) return;
      throw error;
    }
    yield item;
  }
}

/** The items at 0, 1 and so on, until `__getitem__` throws an `IndexError`. */
export function byPosition(value: Dynamic): Iterator<unknown> {
  let position = 0;
  return until(IndexError, () => value.__getitem__(position++));
}

function iteratorOf(value: Dynamic): Iterator<unknown> {
  if (hasMethod(value, '__iter__')) {
    const inner = value.__iter__();
    return hasMethod(inner, '__next__') ? until(StopIteration, () => inner.__next__()) : iteratorOf(inner);
  }
  if (begun.has(value)) return begun.get(value) as Iterator<unknown>;
  if (value instanceof Map) return value.keys();
  if (!isNone(value) && value[Symbol.iterator]) return value[Symbol.iterator]();
  if (isRecord(value)) return Object.keys(value).values();
  if (!hasMethod(value, '__getitem__')) throw new TypeError(`'${typeName(value)}' object is not iterable`);
  return byPosition(value);
}

/** Unlike a generator, it can be resumed after a loop over it was left. */
class Cursor<Item> implements IterableIterator<Item> {
  constructor(private readonly source: Iterator<Item>) {}

  next(): IteratorResult<Item> {
    const result = this.source.next();
    held(result.value);
    return result;
  }

  [Symbol.iterator](): this {
    return this;
  }
}

/** Python's `iter`: a dict's keys, a tensor's rows, or whatever `__iter__` or `__getitem__` gives. */
export function iter<Value>(value: Value): IterableIterator<ItemOf<Value>> {
  return (value instanceof Cursor ? value : new Cursor(iteratorOf(value))) as IterableIterator<ItemOf<Value>>;
}

/** Where PyTorch gives a generator, as from `parameters()`, the library gives an array. */
const begun = new WeakMap<object, Iterator<unknown>>();

/** Python's `next`. */
export function next(given: Dynamic, ...fallback: Dynamic[]): Dynamic {
  if (Array.isArray(given) && !begun.has(given)) begun.set(given, given.values());
  const iterator = begun.get(given) ?? given;
  const source = hasMethod(iterator, '__next__') ? until(StopIteration, () => iterator.__next__()) : iterator;
  if (!hasMethod(source, 'next')) throw new TypeError(`'${typeName(iterator)}' object is not an iterator`);
  const { done, value } = source.next();
  if (!done) return value;
  if (fallback.length === 0) throw new StopIteration();
  return fallback[0];
}

/** The values for `a, b = value`, or for `a, *rest, b = value` where `starAt` is the position of `rest`. */
export function unpack(value: Dynamic, count: number, starAt?: number): Dynamic[] {
  const items = [...iter(value)];
  const needed = starAt === undefined ? count : count - 1;
  if (items.length < needed) {
    const expected = starAt === undefined ? needed : `at least ${needed}`;
    throw new ValueError(`not enough values to unpack (expected ${expected}, got ${items.length})`);
  }
  if (starAt !== undefined) items.splice(starAt, 0, items.splice(starAt, items.length - needed));
  if (items.length > count) throw new ValueError(`too many values to unpack (expected ${count})`);
  return items;
}
