import { KeyError } from './errors.js';
import { iter } from './iteration.js';
import { Keys } from './keys.js';
import { type Dynamic, named } from './values.js';

/** The number of slots that CPython's table has after `count` additions. */
function tableSize(count: number): number {
  let size = 8;
  while (count * 5 >= (size - 1) * 3) size *= 4;
  return size;
}

/** Python's `set`: a `Set` whose items are compared by value, with Python's methods. */
export class PySet<Item = Dynamic> extends Set<Item> {
  readonly #keys = new Keys();

  constructor(items: Dynamic = []) {
    super();
    this.update(items);
  }

  override has(item: Item): boolean {
    return super.has(this.#keys.find(item));
  }

  override add(item: Item): this {
    return super.add(this.#keys.add(item));
  }

  override delete(item: Item): boolean {
    return super.delete(this.#keys.remove(item));
  }

  override clear(): void {
    for (const item of this) this.delete(item);
  }

  /** Ints come in the order of CPython's table, on which programs lean. Python leaves the order of others open. */
  override [Symbol.iterator](): SetIterator<Item> {
    const items = [...super.values()];
    if (!items.every(Number.isSafeInteger)) return items.values();
    const mask = tableSize(items.length) - 1;
    return items.sort((a, b) => (Number(a) & mask) - (Number(b) & mask)).values();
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
    const [first] = this;
    this.delete(first);
    return first;
  }

  copy(): PySet<Item> {
    return new PySet(this);
  }

  union(...others: Dynamic[]): PySet {
    const result = this.copy();
    result.update(...others);
    return result;
  }

  intersection(...others: Dynamic[]): PySet {
    const sets = others.map((other) => new PySet(other));
    return new PySet([...this].filter((item) => sets.every((set) => set.has(item))));
  }

  difference(...others: Dynamic[]): PySet {
    const excluded = new PySet().union(...others);
    return new PySet([...this].filter((item) => !excluded.has(item)));
  }

  difference_update(...others: Dynamic[]): void {
    for (const item of this.intersection(new PySet().union(...others))) this.delete(item);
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
