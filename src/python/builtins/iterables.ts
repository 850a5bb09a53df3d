import { Tensor } from '../../index.js';
import {
  type Arguments,
  Dict,
  type Dynamic,
  FrozenSet,
  IndexError,
  type ItemOf,
  PySet,
  Signature,
  Size,
  TypeError,
  ValueError,
  asFloat,
  asTuple,
  call,
  hasMethod,
  isFloat,
  isNone,
  isReal,
  isSize,
  isTuple,
  iter,
  named,
  setMember,
  splitArguments,
  typeName,
} from '../core/index.js';
import { add, asIndex, bool, boundsOf, getitem, gt, isSlice, len, lt } from '../operators/index.js';
import { asTensor } from './tensors.js';

/** Python's `list`. */
export const list = <Items = Dynamic>(items?: Items): ItemOf<Items>[] => (items === undefined ? [] : [...iter(items)]);

/** Python's `tuple`: a frozen array. */
export function tuple<Items extends unknown[] | []>(items: Items): 0 extends 1 & Items ? Dynamic[] : Items;
export function tuple(items?: Dynamic): Dynamic[];
export function tuple(items?: Dynamic): Dynamic[] {
  return isTuple(items) && items.constructor === Array && !isSize(items) ? items : asTuple(list(items));
}

/** Makes tuples, in place, of the arrays that the tensor library gives for them. */
export function frozen<Items>(items: Items): Items {
  if (Array.isArray(items)) asTuple(items).forEach(frozen);
  return items;
}

/** The same for `einops.pack`, whose shapes print as `torch.Size`. */
export const packed = ([tensor, shapes]: [Tensor, Dynamic[]]): [Tensor, number[][]] =>
  asTuple([tensor, shapes.map(Size)]);

/** For `isinstance`: an array of tensors, which may be one of the library's tuples. */
export const tensors = {
  __instancecheck__: (value: unknown): boolean => Array.isArray(value) && value[0] instanceof Tensor,
};

/** Python's `dict`, from mappings, pairs and keywords. */
export const dict = (...sources: Dynamic[]): Dict => new Dict(...sources);
dict.fromkeys = (keys: Dynamic, value?: Dynamic): Dict => Dict.fromkeys(keys, value);

/** Python's `set`. */
export const set = (items?: Dynamic): PySet => new PySet(items);

export const frozenset = (items?: Dynamic): PySet => new FrozenSet(items);

/** What `range` gives. */
export class Range {
  constructor(
    readonly start: number,
    readonly stop: number,
    readonly step: number,
  ) {
    if (step === 0) throw new ValueError('range() arg 3 must not be zero');
  }

  get length(): number {
    return Math.max(Math.ceil((this.stop - this.start) / this.step), 0);
  }

  *[Symbol.iterator](): Generator<number> {
    for (let i = 0, { length } = this; i < length; i++) yield this.start + i * this.step;
  }

  __getitem__(key: Dynamic): Dynamic {
    const { start, step, length } = this;
    if (isSlice(key)) {
      const [first, last, stride] = boundsOf(key, length);
      return new Range(start + first * step, start + last * step, stride * step);
    }
    const index = asIndex(key);
    if (index < -length || index >= length) throw new IndexError('range object index out of range');
    return start + (index < 0 ? index + length : index) * step;
  }

  __eq__(other: unknown): boolean {
    return other instanceof Range && String([...this]) === String([...other]);
  }

  __repr__(): string {
    return `range(${this.start}, ${this.stop}${this.step === 1 ? '' : `, ${this.step}`})`;
  }
}
named('range', Range);
setMember(Range.prototype, '__as_tensor__', asTensor);

/** Python's `range`. */
export function range(...bounds: Dynamic[]): Range {
  const [start, stop, step = 1] = (bounds.length === 1 ? [0, ...bounds] : bounds).map(asIndex);
  return new Range(start, stop, step);
}

/** Python's `enumerate`. */
export function* enumerate<Items>(
  items: Items,
  start: number | { start: number } = 0,
): Generator<[number, ItemOf<Items>]> {
  let position = typeof start === 'number' ? start : start.start;
  for (const item of iter(items)) yield asTuple([position++, item]);
}

/** Python's `zip`. */
export function* zip(...args: Arguments): Generator<Dynamic[]> {
  const [sources, { strict = false }] = splitArguments(args);
  const iterators = sources.map(iter);
  while (iterators.length > 0) {
    const row = [];
    for (const iterator of iterators) {
      const { done, value } = iterator.next();
      if (done) return strict ? checkEnded(iterators, row.length) : undefined;
      row.push(value);
    }
    yield asTuple(row);
  }
}

function checkEnded(iterators: readonly Iterator<unknown>[], ended: number): void {
  const odd = ended > 0 ? ended : iterators.findIndex((iterator) => !iterator.next().done);
  if (odd < 0) return;
  const others = odd === 1 ? 'argument 1' : `arguments 1-${odd}`;
  throw new ValueError(`zip() argument ${odd + 1} is ${ended > 0 ? 'shorter' : 'longer'} than ${others}`);
}

/** Python's `map`. */
export function* map(fn: Dynamic, ...sources: Dynamic[]): Generator<Dynamic> {
  for (const row of zip(...sources, {})) yield call(fn, ...row);
}

/** Python's `filter`. */
export function* filter<Items>(test: Dynamic, items: Items): Generator<ItemOf<Items>> {
  for (const item of iter(items)) if (bool(isNone(test) ? item : call(test, item))) yield item;
}

/** Python's `reversed`. */
export function reversed<Items>(items: Items): IterableIterator<ItemOf<Items>> {
  if (items instanceof Tensor) return items.flip(0) as Dynamic;
  if (hasMethod(items, '__reversed__')) return iter(items.__reversed__());
  if (hasMethod(items, 'next')) throw new TypeError(`'${typeName(items)}' object is not reversible`);
  const byPosition = hasMethod(items, '__getitem__') && !(items instanceof Map);
  const all: Dynamic[] = byPosition ? Array.from({ length: len(items) }, (_, i) => getitem(items, i)) : list(items);
  return iter(all.reverse());
}

const keyOf = (key: Dynamic, item: unknown): Dynamic => (isNone(key) ? item : call(key, item));

/** Python's `sorted`. */
export function sorted<Items>(items: Items, { key = null, reverse = false }: Dynamic = {}): ItemOf<Items>[] {
  const keyed = list(items).map((item) => ({ item, key: keyOf(key, item) }));
  const isBefore = (a: Dynamic, b: Dynamic): boolean => bool(reverse ? lt(b.key, a.key) : lt(a.key, b.key));
  return keyed.sort((a, b) => (isBefore(a, b) ? -1 : Number(isBefore(b, a)))).map(({ item }) => item);
}

function extreme(name: string, beats: typeof lt, args: Arguments): Dynamic {
  const [given, { key = null, default: fallback }] = splitArguments(args.length === 1 ? [...args, {}] : args);
  const keyed = (given.length === 1 ? list(given[0]) : given).map((item) => ({ item, key: keyOf(key, item) }));
  if (keyed.length > 0) return keyed.reduce((best, one) => (bool(beats(one.key, best.key)) ? one : best)).item;
  if (fallback === undefined) throw new ValueError(`${name}() iterable argument is empty`);
  return fallback;
}

export const min = (...args: Arguments): Dynamic => extreme('min', lt, args);
export const max = (...args: Arguments): Dynamic => extreme('max', gt, args);

const SUM = new Signature('sum', 'iterable, /, start=');

/** Adds up what each addition rounds away, and puts it back at the end. */
function compensatedSum(values: readonly number[]): number {
  let [total, lost] = [0, 0];
  for (const value of values) {
    const next = total + value;
    lost += Math.abs(total) >= Math.abs(value) ? total - next + value : value - next + total;
    total = next;
  }
  return asFloat(Number.isFinite(lost) ? total + lost : total);
}

/** NumPy's scalars are floats that do their own arithmetic. */
const isPlainNumber = (value: unknown): boolean => isReal(value) && !hasMethod(value, '__add__');

/** Python's `sum`. */
export function sum(...args: Arguments): Dynamic {
  const [items, start = 0] = SUM.bind(args);
  const values = [start, ...iter(items)];
  if (values.every(isPlainNumber) && values.some(isFloat)) return compensatedSum(values.map(Number));
  return values.reduce((total, item) => add(total, item));
}

export function any(items: Dynamic): boolean {
  for (const item of iter(items)) if (bool(item)) return true;
  return false;
}

export function all(items: Dynamic): boolean {
  for (const item of iter(items)) if (!bool(item)) return false;
  return true;
}
