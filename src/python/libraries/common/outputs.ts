import { type Dynamic, Dict, KeyError, PyObject, asTuple, define, isNone, setField } from '../../core/index.js';
import { getitem } from '../../operators/index.js';

/** For each output, its fields in the order in which they got a value. */
const orders = new WeakMap<object, Set<string>>();

/**
 * What a model returns: transformers' `ModelOutput` and diffusers' `BaseOutput`. Its fields are plain properties. As a
 * dict or a tuple it has only those that are not None.
 */
export class ModelOutput extends PyObject {
  [field: string]: Dynamic;

  __post_init__(): void {
    const [first, ...others] = Object.keys(this);
    const given = this[first];
    if (given instanceof Dict && others.every((key) => isNone(this[key]))) {
      this[first] = null;
      for (const [key, value] of given.items()) this.__setitem__(key, value);
    }
    orders.set(this, new Set(this.keys()));
  }

  keys(): string[] {
    return [...new Set([...(orders.get(this) ?? []), ...Object.keys(this)])].filter((key) => !isNone(this[key]));
  }

  values(): Dynamic[] {
    return this.keys().map((key) => this[key]);
  }

  items(): [string, Dynamic][] {
    return this.keys().map((key) => asTuple([key, this[key]]));
  }

  get(key: string, fallback: Dynamic = null): Dynamic {
    return this.__contains__(key) ? this[key] : fallback;
  }

  to_tuple(): Dynamic[] {
    return asTuple(this.values());
  }

  __getitem__(key: Dynamic): Dynamic {
    if (typeof key !== 'string') return getitem(this.to_tuple(), key);
    if (!this.__contains__(key)) throw new KeyError(key);
    return this[key];
  }

  __setitem__(key: string, value: unknown): void {
    setField(this, key, value);
    orders.get(this)?.add(key);
  }

  __contains__(key: string): boolean {
    return Object.hasOwn(this, key) && !isNone(this[key]);
  }

  __len__(): number {
    return this.keys().length;
  }

  __iter__(): string[] {
    return this.keys();
  }

  static {
    define(this);
  }
}
