// Nested arrays, plain objects and maps, as PyTorch's pytrees. Anything else is a leaf.
import { isPlainObject } from './scalar.js';

/** A branch's children by key, or null for a leaf. */
export function childrenOf(value: unknown): Map<unknown, unknown> | null {
  if (Array.isArray(value) || value instanceof Map) return new Map<unknown, unknown>(value.entries());
  return isPlainObject(value) ? new Map(Object.entries(value)) : null;
}

/** A copy of a tree, with `change` applied to its leaves. A tuple keeps its field names. */
export function mapLeaves(value: unknown, change: (leaf: unknown) => unknown): unknown {
  if (isPlainObject(value)) {
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, mapLeaves(item, change)]));
  }
  if (value instanceof Map) {
    const copy = new (value.constructor as MapConstructor)();
    for (const [key, item] of value) copy.set(key, mapLeaves(item, change));
    return copy;
  }
  if (!Array.isArray(value)) return change(value);
  const items = value.map((item) => mapLeaves(item, change));
  // An array's own names are its positions, then `length`, then any fields.
  for (const name of Object.getOwnPropertyNames(value).slice(value.length + 1)) {
    Object.defineProperty(items, name, { value: items[value.indexOf(Reflect.get(value, name))], configurable: true });
  }
  return Object.isFrozen(value) ? Object.freeze(items) : items;
}

export function leavesOf(value: unknown): unknown[] {
  const children = childrenOf(value);
  return children === null ? [value] : [...children.values()].flatMap(leavesOf);
}

/** A tree shaped like `value`, with these leaves. */
export function withLeaves(value: unknown, leaves: readonly unknown[]): unknown {
  let position = 0;
  return mapLeaves(value, () => leaves[position++]);
}
