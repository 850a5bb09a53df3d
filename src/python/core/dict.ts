import { KeyError, TypeError } from './errors.js';
import { iter, unpack } from './iteration.js';
import { Keys } from './keys.js';
import { type Dynamic, asTuple, hasMethod, isRecord, named, typeName } from './values.js';

/** The keys and values of a dict, a `Map`, an object literal, or any object that has `keys` and a subscript. */
export function entriesOf(mapping: Dynamic): [Dynamic, Dynamic][] {
  if (mapping instanceof Map) return [...Map.prototype.entries.call(mapping)];
  if (isRecord(mapping)) return Object.entries(mapping);
  if (hasMethod(mapping, 'items')) return [...iter(mapping.items())];
  if (!hasMethod(mapping, 'keys')) throw new TypeError(`'${typeName(mapping)}' object is not a mapping`);
  return Array.from(iter(mapping.keys()), (key) => [key, (mapping as Dynamic).__getitem__(key)]);
}

/** The pairs that `dict(source)` is made from. */
export function pairsOf(source: Dynamic): [Dynamic, Dynamic][] {
  if (isRecord(source) || (hasMethod(source, 'keys') && !Array.isArray(source) && !(source instanceof Set))) {
    return entriesOf(source);
  }
  return Array.from(iter(source), (pair) => unpack(pair, 2) as [Dynamic, Dynamic]);
}

/** Python's `dict`: a `Map` whose keys are compared by value, with Python's methods. */
export class Dict<Key = Dynamic, Value = Dynamic> extends Map<Key, Value> {
  readonly #keys = new Keys();

  /** Takes mappings, lists of pairs and keywords. */
  constructor(...sources: Dynamic[]) {
    super();
    for (const source of sources) for (const [key, value] of pairsOf(source)) this.set(key, value);
  }

  static fromkeys(keys: Dynamic, value: Dynamic = null): Dict {
    return new this(Array.from(iter(keys), (key) => [key, value]));
  }

  override has(key: Key): boolean {
    return super.has(this.#keys.find(key));
  }

  /** The key's value, or else `fallback`. */
  override get(key: Key, fallback: Dynamic = null): Value {
    return this.has(key) ? (super.get(this.#keys.find(key)) as Value) : fallback;
  }

  /** `dict[key]`. */
  at(key: Key): Value {
    if (!this.has(key)) throw new KeyError(key);
    return this.get(key);
  }

  override set(key: Key, value: Value): this {
    const first = this.#keys.find(key);
    return super.set(super.has(first) ? first : this.#keys.add(key), value);
  }

  override delete(key: Key): boolean {
    return super.delete(this.#keys.remove(key));
  }

  override clear(): void {
    for (const key of super.keys()) this.delete(key);
  }

  items(): [Key, Value][] {
    return Array.from(super.entries(), asTuple);
  }

  update(...sources: Dynamic[]): void {
    for (const source of sources) for (const [key, value] of pairsOf(source)) this.set(key, value);
  }

  setdefault(key: Key, fallback: Dynamic = null): Value {
    if (!this.has(key)) this.set(key, fallback);
    return this.get(key);
  }

  pop(key: Key, ...fallback: Dynamic[]): Value {
    if (!this.has(key) && fallback.length === 0) throw new KeyError(key);
    const value = this.get(key, fallback[0]);
    this.delete(key);
    return value;
  }

  popitem(): [Key, Value] {
    const last = this.items().at(-1);
    if (last === undefined) throw new KeyError('popitem(): dictionary is empty');
    this.delete(last[0]);
    return last;
  }

  copy(): Dict<Key, Value> {
    return new Dict(this);
  }
}
named('dict', Dict);

/** The keywords that `**mapping` passes. */
export const keywords = (mapping: Dynamic): Record<string, Dynamic> => Object.fromEntries(entriesOf(mapping));
