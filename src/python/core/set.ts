import { KeyError } from './errors.js';
import { inTableOrder } from './hashing.js';
import { iter } from './iteration.js';
import { Keys } from './keys.js';
import { type Dynamic, named } from './values.js';

/** Python's `set`: a `Set` whose items are compared by value, with Python's methods. */
export class PySet<Item = Dynamic> extends Set<Item> {
  readonly #keys = new Keys();
  /** The items in Python's order, last first. Some may have been removed since. */
  #order: Item[] | undefined;

  constructor(items: Dynamic = []) {
    super();
    this.update(items);
  }

  override has(item: Item): boolean {
    return super.has(this.#keys.find(item));
  }

  override add(item: Item): this {
    if (this.has(item)) return this;
    this.#order = undefined;
    return super.add(this.#keys.add(item));
  }

  override delete(item: Item): boolean {
    return super.delete(this.#keys.remove(item));
  }

  override clear(): void {
    for (const item of this) this.delete(item);
  }

  #ordered(): Item[] {
    return (this.#order ??= inTableOrder([...super.values()]).reverse());
  }

  override [Symbol.iterator](): SetIterator<Item> {
    return this.#ordered()
      .filter((item) => super.has(item))
      .reverse()
      .values();
  }

  update(...others: Dynamic[]): void {
    for (const other of others) for (const item of iter(other)) this.add(item);
  }

  discard(item: Item): void {
    this.delete(item);
  }

  remove(item: Item): void {
    if (!this.delete(item)) throw new KeyError(item);
  }

  pop(): Item {
    if (this.size === 0) throw new KeyError('pop from an empty set');
    for (;;) {
      const first = this.#ordered().pop() as Item;
      if (this.delete(first)) return first;
    }
  }

  /** A set of the same class. */
  private like(items: Iterable<Item>): PySet<Item> {
    return new (this.constructor as typeof PySet)(items);
  }

  copy(): PySet<Item> {
    return this.like(super.values());
  }

  union(...others: Dynamic[]): PySet {
    const result = this.copy();
    result.update(...others);
    return result;
  }

  intersection(...others: Dynamic[]): PySet {
    const sets = others.map((other) => new PySet(other));
    return this.like([...this].filter((item) => sets.every((set) => set.has(item))));
  }

  difference(...others: Dynamic[]): PySet {
    const excluded = new PySet().union(...others);
    return this.like([...this].filter((item) => !excluded.has(item)));
  }

  difference_update(...others: Dynamic[]): void {
    for (const item of this.intersection(new PySet().union(...others))) this.delete(item);
  }

  intersection_update(...others: Dynamic[]): void {
    this.difference_update(this.difference(this.intersection(...others)));
  }

  symmetric_difference(other: Dynamic): PySet {
    const set = new PySet(other);
    return this.union(set).difference(this.intersection(set));
  }

  issubset(other: Dynamic): boolean {
    return this.difference(other).size === 0;
  }

  issuperset(other: Dynamic): boolean {
    return new PySet(other).issubset(this);
  }

  isdisjoint(other: Dynamic): boolean {
    return this.intersection(other).size === 0;
  }
}
named('set', PySet);

export class FrozenSet<Item = Dynamic> extends PySet<Item> {}
named('frozenset', FrozenSet);
