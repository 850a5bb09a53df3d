import { TypeError } from './errors.js';
import { type Dynamic, hasMethod, isDict, isReal, typeName } from './values.js';

const identities = new WeakMap<object, number>();
let lastIdentity = 0;

/** Python's `id`: a number that no other live object has. */
export function id(value: Dynamic): number {
  if (Object(value) !== value) return value;
  if (!identities.has(value)) identities.set(value, ++lastIdentity);
  return identities.get(value) as number;
}

/** Text that is the same for two keys when Python holds them equal. */
export function fingerprint(key: Dynamic): string {
  if (isReal(key)) return String(typeof key === 'bigint' ? key : Number(key));
  if (typeof key === 'string') return JSON.stringify(key);
  if (Array.isArray(key)) return `(${key.map(fingerprint)})`;
  if (key instanceof Uint8Array) return `b(${key})`;
  if (key instanceof Set) return `{${[...key].map(fingerprint).sort()}}`;
  if (isDict(key)) throw new TypeError(`unhashable type: '${typeName(key)}'`);
  // A member of an enumeration of strings or ints is the same key as its value.
  if (Object(key) === key && key._value_ !== undefined && key.__hash__) return fingerprint(key._value_);
  if (hasMethod(key, '__hash__')) return `#${fingerprint(key.__hash__())}`;
  return Object(key) === key ? `@${id(key)}` : String(key ?? null);
}

const isAlias = (key: Dynamic): boolean => typeof key?._value_ === 'string' && key.__hash__ !== undefined;

/** JavaScript's maps compare arrays and boxed floats by identity. This finds the equal key that came first. */
export class Keys {
  readonly #firsts = new Map<string, unknown>();

  /** Whether some key, a member of an enumeration, stands for a string. */
  #hasAliases = false;

  find<Key>(key: Key): Key {
    if (typeof key === 'string' && !this.#hasAliases) return key;
    return (this.#firsts.get(fingerprint(key)) ?? (isAlias(key) ? Object(key)._value_ : key) ?? null) as Key;
  }

  /** Notes a key that equals none so far. */
  add<Key>(key: Key): Key {
    this.#hasAliases ||= isAlias(key);
    if (typeof key !== 'string') this.#firsts.set(fingerprint(key), key ?? null);
    return (key ?? null) as Key;
  }

  remove<Key>(key: Key): Key {
    const first = this.find(key);
    this.#firsts.delete(fingerprint(key));
    return first;
  }
}
