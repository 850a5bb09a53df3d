/** Finds a module's children, parameters and buffers among its own fields, whenever it is asked. */
import { AttributeError, KeyError, Tensor, checkType } from '../core/index.js';
import type { Bound } from '../dispatch/python-signature.js';
import { typeName } from '../dispatch/signature.js';
import { Callable } from './callable.js';
import type { Hook } from './hooks.js';
import type { Module } from './module.js';
import { Buffer, Parameter } from './parameter.js';

export const REGISTRY: unique symbol = Symbol('registry');

/** What a module's fields do not show. */
export class Registry {
  /** The fields in the order of their addition. JavaScript itself would put those named like numbers first. */
  order = new Set<string>();
  /** Each buffer's name, and whether it is persistent. */
  buffers = new Map<string, boolean>();
  // Replaced, never changed, so that a hook may remove itself while it runs.
  preHooks: readonly Hook[] = [];
  hooks: readonly Hook[] = [];
  loadHooks: readonly Hook[] = [];
  wasCalled = false;
}

export type Named<Item> = [name: string, item: Item];

export const fieldsOf = (owner: object): Record<string, unknown> => owner as Record<string, unknown>;

export const isModule = (value: unknown): value is Module => value instanceof Callable;

export function ownFields(module: Module): Named<unknown>[] {
  const { order } = module[REGISTRY];
  const keys = Object.keys(module);
  const names = order.size === 0 ? keys : [...order, ...keys.filter((key) => !order.has(key))];
  return names.map((name) => [name, fieldsOf(module)[name]]);
}

export function ownChildren(module: Module): Named<Module>[] {
  return ownFields(module).filter((field): field is Named<Module> => isModule(field[1]));
}

export function ownParameters(module: Module): Named<Parameter>[] {
  return ownFields(module).filter((field): field is Named<Parameter> => field[1] instanceof Parameter);
}

/** A field that has held a `Buffer` stays a buffer when a plain tensor is assigned to it. */
export function ownBuffers(module: Module): Named<Tensor>[] {
  const { buffers } = module[REGISTRY];
  return ownFields(module).filter((field): field is Named<Tensor> => {
    const [name, value] = field;
    if (value instanceof Buffer && !buffers.has(name)) buffers.set(name, value.persistent);
    return buffers.has(name) && value instanceof Tensor && !(value instanceof Parameter);
  });
}

/** What a module itself puts in a `state_dict`. */
export function ownState(module: Module): Named<Tensor>[] {
  return [...ownParameters(module), ...ownBuffers(module).filter(([name]) => module[REGISTRY].buffers.get(name))];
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

export function attribute<Item>(
  owner: Module,
  name: string,
  isOfKind: (value: unknown) => value is Item,
  kind: string,
): Item {
  if (!(name in owner)) throw new AttributeError(`${owner._get_name()} has no attribute \`${name}\``);
  const value = fieldsOf(owner)[name];
  if (!isOfKind(value)) throw new AttributeError(`\`${name}\` is not ${kind}`);
  return value;
}

/** Python prints a `KeyError`'s text as a quoted string. */
export function keyError(text: string): KeyError {
  const isPlain = text.includes("'") && !text.includes('"');
  return new KeyError(isPlain ? `"${text}"` : `'${text.replaceAll("'", "\\'")}'`);
}

/** Refuses a bad name, and one whose field holds something of another kind. */
export function checkName(module: Module, kind: string, name: string, isOfKind: (value: unknown) => boolean): void {
  checkType(typeof name === 'string', () => `${kind} name should be a string. Got ${typeName(name)}`);
  if (name.includes('.')) throw keyError(`${kind} name can't contain "."${kind === 'module' ? `, got: ${name}` : ''}`);
  if (name === '') throw keyError(`${kind} name can't be empty string ""`);
  // A declared class field exists before anything is assigned to it.
  const held = fieldsOf(module)[name] ?? null;
  if (held !== null && !isOfKind(held)) throw keyError(`attribute '${name}' already exists`);
}

/** Sets fields, which come after all the present ones. */
export function addFields(module: Module, fields: readonly Named<unknown>[]): void {
  const { order } = module[REGISTRY];
  for (const name of Object.keys(module)) order.add(name);
  for (const [name, value] of fields) {
    order.add(name);
    fieldsOf(module)[name] = value;
  }
}

export function removeField(module: Module, name: string): void {
  module[REGISTRY].order.delete(name);
  module[REGISTRY].buffers.delete(name);
  delete fieldsOf(module)[name];
}

export function addChildren(module: Module, children: readonly Named<unknown>[]): void {
  for (const [name, child] of children) {
    checkType(child === null || isModule(child), () => {
      const isClass = typeof child === 'function' && child.prototype instanceof Callable;
      return isClass
        ? `${child.name} is a class: write new ${child.name}()`
        : `${typeName(child)} is not a Module subclass`;
    });
    checkName(module, 'module', name, isModule);
  }
  addFields(module, children);
}
