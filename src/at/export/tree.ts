/** Nested inputs and outputs, which a graph sees as flat lists. */
import { checkValue, isPlainObject, typeName } from '../core/index.js';
import { namedTuple } from '../dispatch/call.js';
import { checkIntact } from '../io/refusal.js';
import { type Reader, anything, fields, list, optional, parseJson, text } from './json.js';

type Key = string | number | boolean | null;

/** A leaf is null. */
export type Tree = Branch | null;

export interface Branch {
  /** A `tuple` is an array with named items. An `object` stands for a registered class, and a `dict` for a dict. */
  readonly kind: 'list' | 'tuple' | 'dict' | 'object';
  readonly keys: readonly Key[];
  readonly children: readonly Tree[];
  /** The fields of a dataclass that were None. */
  readonly emptyKeys?: readonly string[];
}

interface Spec {
  type: string | null;
  context: unknown;
  children_spec: Spec[];
}

const spec: Reader<Spec> = fields({
  type: optional(text),
  context: anything,
  children_spec: list((value, path) => spec(value, path)),
});

const isKey = (value: unknown): value is Key => Object(value) !== value;

/** Reads a pytree spec. `tuples` has the fields of each named tuple class. */
export function parseTree(source: string, tuples: ReadonlyMap<string, { field_names: string[] }> | null): Tree {
  function convert({ type, context, children_spec }: Spec): Tree {
    if (type === null) return null;
    const children = children_spec.map(convert);
    const fits = (keys: unknown): keys is Key[] =>
      Array.isArray(keys) && keys.length === children.length && keys.every(isKey);
    const names = type === 'collections.namedtuple' ? tuples?.get(context as string)?.field_names : null;
    if (fits(names)) return { kind: 'tuple', keys: names, children };
    const isJson = typeof context === 'string' && context.startsWith('[');
    const keys = isJson ? parseJson(context, 'a pytree context', anything) : Object(context).dict_context;
    const isDict = /dict$/i.test(type);
    if (fits(keys)) return { kind: isDict ? 'dict' : 'object', keys, children };
    checkIntact(!isDict, 'the keys of a dict among the inputs or outputs should be strings, numbers, bools or None');
    if (Array.isArray(keys) && fits(keys[0])) {
      return { kind: 'object', keys: keys[0], children, emptyKeys: list(text)(keys[1] ?? [], [type]) };
    }
    return { kind: 'list', keys: children.map((_, position) => position), children };
  }
  const [, root] = parseJson(source, 'a pytree spec', list(anything));
  return convert(spec(root, ['a pytree spec']));
}

function childPath(path: string, { kind }: Branch, key: Key): string {
  if (kind === 'tuple' || kind === 'object') return path ? `${path}.${key}` : String(key);
  return `${path}[${typeof key === 'string' ? `'${key}'` : key}]`;
}

/** Each leaf's place as Python writes it, such as `batch['x'][0]`. */
export function leafPaths(tree: Tree, path: string): string[] {
  return tree?.children.flatMap((child, i) => leafPaths(child, childPath(path, tree, tree.keys[i]))) ?? [path];
}

export const isKeyed = (tree: Tree): boolean => tree?.kind === 'dict' || tree?.kind === 'object';

function itemsOf(branch: Branch, value: unknown, path: string): unknown[] {
  const { keys, emptyKeys = [] } = branch;
  if (branch.kind === 'list' || (branch.kind === 'tuple' && !isPlainObject(value))) {
    checkValue(Array.isArray(value) && value.length === keys.length, () => {
      const got = Array.isArray(value) ? `one of ${value.length}` : typeName(value);
      return `Expected input at ${path} to be an array of ${keys.length}, as it was on export, but got ${got}`;
    });
    return value;
  }
  const entries = value instanceof Map ? [...value] : isPlainObject(value) ? Object.entries(value) : null;
  // An object's keys are strings, whatever they were in Python.
  const spelled = new Map([
    ...keys.map((key) => [String(key), key] as const),
    ...keys.map((key) => [key, key] as const),
  ]);
  const given = new Map(entries?.map(([key, item]) => [spelled.has(key) ? spelled.get(key) : key, item]));
  for (const key of emptyKeys) if (given.get(key) === null) given.delete(key);
  checkValue(entries && given.size === keys.length && keys.every((key) => given.has(key)), () => {
    const got = entries ? `[${[...given.keys()].map(String).join(', ')}]` : typeName(value);
    return `Expected input at ${path} to have the keys [${keys.map(String).join(', ')}], as it had on export, but got ${got}`;
  });
  return keys.map((key) => given.get(key));
}

export function flatten(tree: Tree, value: unknown, path: string): unknown[] {
  if (tree === null) return [value];
  return itemsOf(tree, value, path).flatMap((item, i) =>
    flatten(tree.children[i], item, childPath(path, tree, tree.keys[i])),
  );
}

export function unflatten(tree: Tree, leaves: Iterator<unknown>): unknown {
  if (tree === null) return leaves.next().value;
  const { kind, keys, children, emptyKeys = [] } = tree;
  const items = children.map((child) => unflatten(child, leaves));
  if (kind === 'list') return items;
  // An array's own `length` cannot be replaced.
  if (kind === 'tuple')
    return namedTuple(
      keys.map((key) => (key === 'length' ? 'length_' : String(key))),
      items,
    );
  const entries = [...keys.map((key, i) => [key, items[i]] as const), ...emptyKeys.map((key) => [key, null] as const)];
  return keys.every((key) => typeof key === 'string') ? Object.fromEntries(entries) : new Map<Key, unknown>(entries);
}
