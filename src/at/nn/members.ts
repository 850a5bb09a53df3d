/** Lists, finds and adds a module's children, parameters and buffers. */
import { AttributeError, type Dynamic, KeyError, type Tensor, checkType, typeName } from '../core/index.js';
import type { Bound } from '../dispatch/python-signature.js';
import { Callable } from './callable.js';
import type { Module } from './module.js';
import type { Parameter } from './parameter.js';
import { type Kind, REGISTRY, isModule } from './registry.js';

export type Named<Item> = [name: string, item: Item];

export const fieldsOf = (owner: object): Record<string, unknown> => owner as Record<string, unknown>;

/** The class of a module, also of one with a child named `constructor`. */
export const classOf = (module: Module): typeof Module => Object.getPrototypeOf(module).constructor;

/** A module's own members of one kind, the null ones included. */
export function slotsOf<Item>(module: Module, kind: Kind): Named<Item | null>[] {
  const { kinds, fields } = module[REGISTRY];
  const slots: Named<Item | null>[] = [];
  for (const [name, held] of kinds) if (held === kind) slots.push([name, (fieldsOf(fields)[name] ?? null) as Item]);
  return slots;
}

const filled = <Item>(module: Module, kind: Kind): Named<Item>[] =>
  slotsOf<Item>(module, kind).filter((slot): slot is Named<Item> => slot[1] !== null);

export const ownChildren = (module: Module): Named<Module>[] => filled(module, 'module');
export const ownParameters = (module: Module): Named<Parameter>[] => filled(module, 'parameter');
export const ownBuffers = (module: Module): Named<Tensor>[] => filled(module, 'buffer');

/** What a module itself puts in a `state_dict`. */
export function ownState(module: Module): Named<Tensor>[] {
  return [...ownParameters(module), ...ownBuffers(module).filter(([name]) => !module[REGISTRY].transient.has(name))];
}

/** Puts any tensor in the place of a parameter or buffer, or in a plain field. */
export function substitute(module: Module, name: string, tensor: Tensor | null): void {
  fieldsOf(module[REGISTRY].fields)[name] = tensor;
}

/** A live view of the members of one kind, as Python's `_parameters` is. A write to it is not checked. */
export function tableOf(module: Module, kind: Kind): Record<string, Dynamic> {
  const registry = module[REGISTRY];
  const has = (_: object, name: string): boolean => registry.kinds.get(name) === kind;
  const get = (table: object, name: string): unknown => (has(table, name) ? fieldsOf(module)[name] : undefined);
  return new Proxy(Object.fromEntries(slotsOf(module, kind)), {
    has,
    get,
    ownKeys: () => slotsOf(module, kind).map(([name]) => name),
    getOwnPropertyDescriptor: (table, name: string) =>
      has(table, name) ? { value: get(table, name), writable: true, enumerable: true, configurable: true } : undefined,
    set: (_, name: string, value) => (registry.store(name, kind, value), true),
    deleteProperty: (table, name: string) => !has(table, name) || delete fieldsOf(module)[name],
  });
}

const joinPath = (prefix: string, name: string): string => (prefix ? `${prefix}.${name}` : name);

export function withoutDuplicates<Item>(entries: Named<Item>[]): Named<Item>[] {
  const seen = new Set<Item>();
  return entries.filter(([, item]) => !seen.has(item) && seen.add(item));
}

/** A module and its descendants, parents first. */
export function descendants(root: Module, prefix: string, isUnique: boolean): Named<Module>[] {
  const found: Named<Module>[] = [];
  const seen = new Set<Module>();
  const visit = (path: string, module: Module): void => {
    if (seen.has(module)) return;
    if (isUnique) seen.add(module);
    found.push([path, module]);
    for (const [name, child] of ownChildren(module)) visit(joinPath(path, name), child);
  };
  visit(prefix, root);
  return found;
}

export function itemsOf<Item>(entries: Named<Item>[]): Item[] {
  return entries.map(([, item]) => item);
}

export function gather<Item>(
  root: Module,
  own: (module: Module) => Named<Item>[],
  { prefix, recurse, remove_duplicate }: Bound<'named_parameters'>,
): Named<Item>[] {
  const owners: Named<Module>[] = recurse ? descendants(root, prefix, remove_duplicate) : [[prefix, root]];
  const all = owners.flatMap(([path, owner]) =>
    own(owner).map(([name, item]): Named<Item> => [joinPath(path, name), item]),
  );
  return remove_duplicate ? withoutDuplicates(all) : all;
}

/** The owner of a dotted name's last part, and that part. */
export function locate(root: Module, target: string): [Module, string] {
  const dot = target.lastIndexOf('.');
  return [root.get_submodule(target.slice(0, Math.max(dot, 0))), target.slice(dot + 1)];
}

/** The member of a kind. `what` is how the error names that kind. */
export function memberAt<Item>(owner: Module, name: string, kind: Kind, what: string): Item {
  if (!(name in owner)) throw new AttributeError(`${owner._get_name()} has no attribute \`${name}\``);
  const value = fieldsOf(owner)[name];
  const isOfKind = owner[REGISTRY].kinds.get(name) === kind && (value || kind === 'buffer');
  if (!isOfKind) throw new AttributeError(`\`${name}\` is not ${what}`);
  return value as Item;
}

/** Python prints a `KeyError`'s text as a quoted string. */
export function keyError(text: string): KeyError {
  const isPlain = text.includes("'") && !text.includes('"');
  return new KeyError(isPlain ? `"${text}"` : `'${text.replaceAll("'", "\\'")}'`);
}

/** What modules inherit here and not in Python. A member may hide it, so the library never reads it from a module. */
const OURS_ALONE = /^(at|bind|call|entries|length|map|slice)$/;

export function isTaken(module: Module, name: string): boolean {
  if (name === '__proto__') return true;
  // A declared class field exists before anything is assigned to it.
  if (Object.hasOwn(module, name)) return (fieldsOf(module)[name] ?? null) !== null;
  return name in module && !(name in Object.prototype) && !OURS_ALONE.test(name);
}

/** Refuses a bad name, and one whose field holds something of another kind. */
export function checkName(module: Module, kind: Kind, name: string): void {
  checkType(typeof name === 'string', () => `${kind} name should be a string. Got ${typeName(name)}`);
  if (name.includes('.')) throw keyError(`${kind} name can't contain "."${kind === 'module' ? `, got: ${name}` : ''}`);
  if (name === '') throw keyError(`${kind} name can't be empty string ""`);
  if (module[REGISTRY].kinds.get(name) !== kind && isTaken(module, name))
    throw keyError(`attribute '${name}' already exists`);
}

export function removeField(module: Module, name: string): void {
  delete fieldsOf(module)[name];
}

export function checkChild(child: unknown): void {
  checkType(child === null || isModule(child), () => {
    const isClass = typeof child === 'function' && child.prototype instanceof Callable;
    return isClass
      ? `${child.name} is a class: write new ${child.name}()`
      : `${typeName(child)} is not a Module subclass`;
  });
}

/** Adds all of the children, or none. */
export function addChildren(module: Module, children: readonly Named<unknown>[]): void {
  for (const [name, child] of children) {
    checkChild(child);
    checkName(module, 'module', name);
  }
  for (const [name, child] of children) module[REGISTRY].store(name, 'module', child);
}
