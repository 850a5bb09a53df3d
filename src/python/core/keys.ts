import { TypeError } from './errors.js';
import { type Dynamic, hasMethod, isReal, isRecord, typeName } from './values.js';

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
  if (key instanceof Set) return `{${[...key].map(fingerprint).sort()}}`;
  if (key instanceof Map || isRecord(key)) throw new TypeError(`unhashable type: '${typeName(key)}'`);
  // A member of an enumeration of strings or ints is the same key as its value.
  if (Object(key) === key && key._value_ !== undefined && key.__hash__) return fingerprint(key._value_);
  if (hasMethod(key, '__hash__')) return `#${fingerprint(key.__hash__())}`;
  return Object(key) === key ? `@${id(key)}` : String(key ?? null);
}

/** JavaScript's maps compare arrays and boxed floats by identity. This finds the equal key that came first. */
export class Keys {
  readonly #firsts = new Map<string, unknown>();

  find<Key>(key: Key): Key {
    return typeof key === 'string' ? key : ((this.#firsts.get(fingerprint(key)) ?? key ?? null) as Key);
  }

  add<Key>(key: Key): Key {
    const first = this.find(key);
    if (typeof key !== 'string') this.#firsts.set(fingerprint(key), first);
    return first;
  }

  remove<Key>(key: Key): Key {
    const first = this.find(key);
    this.#firsts.delete(fingerprint(key));
    return first;
  }
}
