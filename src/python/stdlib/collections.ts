/** Python's `collections`. */
import { nn } from '../../index.js';
import { max, min, sorted, sum } from '../builtins/index.js';
import {
  type AnyFunction,
  type Arguments,
  type Class,
  Dict,
  type Dynamic,
  KeyError,
  call,
  define,
  entriesOf,
  isDict,
  isNone,
  isRecord,
  iter,
  named,
} from '../core/index.js';
import { add, bool, contains, getitem, setitem, sub } from '../operators/index.js';
import { repr } from '../text/index.js';
import { dictRepr } from '../text/repr.js';
import { MutableMapping } from './collections-abc.js';

export * as abc from './collections-abc.js';
export { deque } from './support/deque.js';
export { namedtuple } from './support/named-tuples.js';

export class OrderedDict<Key = Dynamic, Value = Dynamic> extends Dict<Key, Value> {
  move_to_end(key: Key, last = true): void {
    const value = this.pop(key);
    const following = last ? [] : this.items();
    if (!last) this.clear();
    this.set(key, value).update(following);
  }

  override popitem(last = true): [Key, Value] {
    if (this.size === 0) throw new KeyError('dictionary is empty');
    if (last) return super.popitem();
    const [first] = this.entries();
    this.delete(first[0]);
    return Object.freeze(first) as [Key, Value];
  }

  override copy(): this {
    return new (this.constructor as Class)(this);
  }

  __repr__(): string {
    return `${this.constructor.name}(${this.size > 0 ? dictRepr(this) : ''})`;
  }

  static {
    define(named('OrderedDict', this), { move_to_end: 'key, last=', popitem: 'last=' });
  }
}

/** `owner.state_dict()`, where the library gives an object literal. */
export function stateOf(owner: Dynamic): Dynamic {
  const state = owner.state_dict();
  return isRecord(state) ? new (owner instanceof nn.Module ? OrderedDict : Dict)(state) : state;
}

export class defaultdict<Key = Dynamic, Value = Dynamic> extends Dict<Key, Value> {
  constructor(
    public default_factory: Dynamic = null,
    ...sources: Arguments
  ) {
    super(...sources);
  }

  __missing__(key: Key): Value {
    if (isNone(this.default_factory)) throw new KeyError(key);
    return this.setdefault(key, call(this.default_factory));
  }

  override copy(): defaultdict<Key, Value> {
    return new defaultdict(this.default_factory, this);
  }

  __repr__(): string {
    return `${this.constructor.name}(${repr(this.default_factory)}, ${dictRepr(this)})`;
  }
}
named('defaultdict', defaultdict);

export class Counter<Key = Dynamic> extends Dict<Key, number> {
  constructor(...sources: Arguments) {
    super();
    this.update(...sources);
  }

  private tally(sources: Arguments, combine: AnyFunction): void {
    for (const source of sources.filter((one) => !isNone(one))) {
      for (const [key, count] of isDict(source) ? entriesOf(source) : Array.from(iter(source), (item) => [item, 1])) {
        this.set(key, combine(this.get(key, 0), count));
      }
    }
  }

  /** Keeps only the counts that come out positive. */
  private merged(other: Counter, combine: AnyFunction): Counter {
    const keys = [...new Dict(this, other).keys()];
    const counts = keys.map((key) => [key, combine(this.get(key, 0), other.get(key, 0))]);
    return new Counter(new Dict(counts.filter(([, count]) => count > 0)));
  }

  override update(...sources: Arguments): void {
    this.tally(sources, add);
  }

  subtract(...sources: Arguments): void {
    this.tally(sources, sub);
  }

  most_common(n: number | null = null): [Key, number][] {
    return sorted(this.items(), { key: ([, count]: [Key, number]) => count, reverse: true }).slice(0, n ?? undefined);
  }

  elements(): Dynamic {
    return iter(this.items().flatMap(([key, length]) => Array.from({ length }, () => key)));
  }

  total(): number {
    return sum(this.values());
  }

  override copy(): Counter<Key> {
    return new Counter(this);
  }

  __missing__(): number {
    return 0;
  }

  __add__(other: Counter): Counter {
    return this.merged(other, add);
  }

  __sub__(other: Counter): Counter {
    return this.merged(other, sub);
  }

  __or__(other: Counter): Counter {
    return this.merged(other, max);
  }

  __and__(other: Counter): Counter {
    return this.merged(other, min);
  }

  __repr__(): string {
    return `${this.constructor.name}(${bool(this) ? dictRepr(new Dict(this.most_common())) : ''})`;
  }

  static {
    define(named('Counter', this), { most_common: 'n=' });
  }
}

/** Reads from the first of its dicts that has the key, and writes to the very first. */
export class ChainMap extends MutableMapping {
  declare maps: Dict[];

  __init__(...maps: Dict[]): void {
    this.maps = maps.length > 0 ? maps : [new Dict()];
  }

  __getitem__(key: unknown): Dynamic {
    return getitem(this.maps.find((map) => contains(map, key)) ?? this.maps[0], key);
  }

  __setitem__(key: unknown, value: unknown): void {
    setitem(this.maps[0], key, value);
  }

  __iter__(): Dynamic[] {
    return [...new Dict(...this.maps.toReversed()).keys()];
  }

  __len__(): number {
    return this.__iter__().length;
  }

  __repr__(): string {
    return `ChainMap(${this.maps.map((map) => repr(map)).join(', ')})`;
  }
}
named('ChainMap', ChainMap);

/** A mapping that keeps its items in `data`. */
export class UserDict extends MutableMapping {
  declare data: Dict;

  __init__(...sources: Arguments): void {
    this.data = new Dict();
    this.update(...sources.filter((source) => !isNone(source)));
  }

  __getitem__(key: unknown): Dynamic {
    return getitem(this.data, key);
  }

  __setitem__(key: unknown, value: unknown): void {
    this.data.set(key, value);
  }

  __delitem__(key: unknown): void {
    this.data.pop(key);
  }

  __iter__(): Dict {
    return this.data;
  }

  __len__(): number {
    return this.data.size;
  }

  __repr__(): string {
    return repr(this.data);
  }
}
named('UserDict', UserDict);
