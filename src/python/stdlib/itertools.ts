/** Python's `itertools`. */
import { list, map, tuple } from '../builtins/index.js';
import { type AnyFunction, type Dynamic, ValueError, asTuple, call, def, isNone, iter, next } from '../core/index.js';
import { add, bool, same } from '../operators/index.js';

type Items = Generator<Dynamic>;

/** A loop that is left closes a JavaScript generator, and never a Python iterator. */
const lazy = (header: string, body: (...args: Dynamic[]) => Items): AnyFunction =>
  def(header, (...args) => iter(body(...args)));

const END = Symbol('end');

export const count = lazy('count(start=, step=)', function* (start = 0, step = 1) {
  for (let value = start; ; value = add(value, step)) yield value;
});

export const cycle = lazy('cycle(iterable)', function* (items) {
  const seen = [];
  for (const item of iter(items)) yield (seen[seen.length] = item);
  while (seen.length > 0) yield* seen;
});

export const repeat = lazy('repeat(object, times=)', function* (item, times = Infinity) {
  for (let i = 0; i < times; i++) yield item;
});

const from_iterable = lazy('from_iterable(iterable)', function* (sources) {
  for (const source of iter(sources)) yield* iter(source);
});

export const chain = Object.assign((...sources: Dynamic[]): Dynamic => from_iterable(sources), { from_iterable });

export const accumulate = lazy('accumulate(iterable, func=, *, initial=)', function* (items, fn, initial) {
  const rest = iter(items);
  let total = initial ?? next(rest, END);
  if (total === END) return;
  yield total;
  for (const item of rest) yield (total = call(fn ?? add, total, item));
});

export const islice = lazy('islice(iterable, *bounds)', function* (items, bounds) {
  const [start, stop, step] = bounds.length === 1 ? [0, bounds[0]] : bounds;
  const source = iter(items);
  for (let i = 0; i < (stop ?? Infinity); i++) {
    const { done, value } = source.next();
    if (done) return;
    if (i >= (start ?? 0) && (i - (start ?? 0)) % (step ?? 1) === 0) yield value;
  }
});

export const batched = lazy('batched(iterable, n)', function* (items, n) {
  if (n < 1) throw new ValueError('n must be at least one');
  const source = iter(items);
  for (let batch; (batch = tuple(islice(source, n))).length > 0; ) yield batch;
});

export const pairwise = lazy('pairwise(iterable)', function* (items) {
  const rest = iter(items);
  let last = next(rest, END);
  for (const item of rest) yield asTuple([last, (last = item)]);
});

export const starmap = (fn: Dynamic, rows: Dynamic): Dynamic =>
  iter(map((row: Dynamic) => call(fn, ...iter(row)), rows));

export const compress = lazy('compress(data, selectors)', function* (items, selectors) {
  const choices = iter(selectors);
  for (const item of iter(items)) {
    const { done, value } = choices.next();
    if (done) return;
    if (bool(value)) yield item;
  }
});

export const filterfalse = lazy('filterfalse(function, iterable)', function* (test, items) {
  for (const item of iter(items)) if (!bool(isNone(test) ? item : call(test, item))) yield item;
});

export const takewhile = lazy('takewhile(predicate, iterable)', function* (test, items) {
  for (const item of iter(items)) {
    if (!bool(call(test, item))) return;
    yield item;
  }
});

export const dropwhile = lazy('dropwhile(predicate, iterable)', function* (test, items) {
  let isDropping = true;
  for (const item of iter(items)) if (!(isDropping &&= bool(call(test, item)))) yield item;
});

export const zip_longest = lazy('zip_longest(*iterables, fillvalue=)', function* (sources, fillvalue = null) {
  const iterators: Iterator<unknown>[] = sources.map(iter);
  for (;;) {
    const row = iterators.map((iterator) => iterator.next());
    if (row.every(({ done }) => done)) return;
    yield asTuple(row.map(({ done, value }) => (done ? fillvalue : value)));
  }
});

/** As in Python, a group ends when the next one is asked for. */
export const groupby = lazy('groupby(iterable, key=)', function* (items, keyOf) {
  const source = iter(items);
  const read = () => {
    const { done, value } = source.next();
    return done ? null : { value, key: isNone(keyOf) ? value : call(keyOf, value) };
  };
  let [head, groupCount] = [read(), 0];
  function* group(key: unknown, number: number): Items {
    const isOpen = () => number === groupCount;
    for (; isOpen() && head !== null && same(head.key, key); head = isOpen() ? read() : head) yield head.value;
  }
  while (head !== null) {
    const { key } = head;
    yield asTuple([key, iter(group(key, groupCount))]);
    groupCount++;
    while (head !== null && same(head.key, key)) head = read();
  }
});

export function tee(items: Dynamic, n = 2): Dynamic[] {
  const [source, seen] = [iter(items), [] as IteratorResult<unknown>[]];
  function* branch(): Items {
    for (let i = 0; !(seen[i] ??= source.next()).done; i++) yield seen[i].value;
  }
  return asTuple(Array.from({ length: n }, () => iter(branch())));
}

/** Every tuple with one item from each pool whose positions pass `follows`, in dictionary order. */
function* choose(
  pools: Dynamic[][],
  follows: (chosen: number[], position: number) => boolean,
  chosen: number[] = [],
): Items {
  if (chosen.length === pools.length) return yield asTuple(chosen.map((position, i) => pools[i][position]));
  for (const position of pools[chosen.length].keys()) {
    if (follows(chosen, position)) yield* choose(pools, follows, [...chosen, position]);
  }
}

const copies = <Item>(item: Item, length: number): Item[] => Array.from({ length }, () => item);

export const product = lazy('product(*iterables, repeat=)', (sources, times = 1) =>
  choose(copies<Dynamic[][]>(sources.map(list), times).flat(), () => true),
);

export const permutations = lazy('permutations(iterable, r=)', (items, r) => {
  const pool = list(items);
  return choose(copies(pool, r ?? pool.length), (chosen, position) => !chosen.includes(position));
});

export const combinations = lazy('combinations(iterable, r)', (items, r) => {
  const pool = list(items);
  const leavesEnough = (chosen: number[], position: number) => pool.length - position >= r - chosen.length;
  return choose(
    copies(pool, r),
    (chosen, position) => position > (chosen.at(-1) ?? -1) && leavesEnough(chosen, position),
  );
});

export const combinations_with_replacement = lazy('combinations_with_replacement(iterable, r)', (items, r) =>
  choose(copies(list(items), r), (chosen, position) => position >= (chosen.at(-1) ?? 0)),
);
