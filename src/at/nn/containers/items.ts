/** What lists and dicts share: reading what they are given, and storing it. */
import { Tensor, checkType, isPlainObject, typeName } from '../../core/index.js';
import { type Named, addChildren, checkName, ownParameters } from '../members.js';
import type { Module } from '../module.js';
import { Parameter } from '../parameter.js';
import { type Kind, REGISTRY } from '../registry.js';

/** The kind of a container's items. A symbol, since any string may be an item's name. */
export const KIND: unique symbol = Symbol('kind');

export function listOf<Item>(caller: string, items: Iterable<Item>): Item[] {
  const isIterable = Symbol.iterator in Object(items) && !(items instanceof Tensor);
  checkType(isIterable, () => `${caller} should be called with an iterable, but got ${typeName(items)}`);
  return [...items];
}

export type Entries<Item> = Readonly<Record<string, Item>> | Iterable<readonly [string, Item]>;

export function entriesOf<Item>(caller: string, given: Entries<Item>): Named<Item>[] {
  if (isPlainObject(given)) return Object.entries(given) as Named<Item>[];
  return listOf(caller, given as Iterable<Named<Item>>).map((pair, i) => {
    checkType(Array.isArray(pair) && pair.length === 2, `${caller}: element #${i} should be a [key, value] pair`);
    return pair;
  });
}

/** Adds all of the items, or none. A plain tensor becomes a parameter. */
export function addItems(container: Module, kind: Kind, items: Named<unknown>[]): void {
  if (kind === 'module') return addChildren(container, items);
  const wrapped = items.map(([name, value]): Named<unknown> => {
    checkName(container, kind, name);
    return [name, value === null || value instanceof Parameter ? value : new Parameter(value as Tensor)];
  });
  for (const [name, parameter] of wrapped) container[REGISTRY].store(name, kind, parameter);
}

export function describeParameters(module: Module, kindOf: (parameter: Parameter) => string): string {
  const describe = (one: Parameter): string => `Parameter containing: [${kindOf(one)} of size ${one.sizes.join('x')}]`;
  return ownParameters(module)
    .map(([name, parameter]) => `  (${name}): ${describe(parameter)}`)
    .join('\n');
}
