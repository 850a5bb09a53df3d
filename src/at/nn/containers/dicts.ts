import { RuntimeError, type Tensor, isPlainObject, keepNames } from '../../core/index.js';
import { inOrder } from '../../dispatch/python-values.js';
import { type Named, itemsOf, keyError, removeField, slotsOf } from '../members.js';
import { Module } from '../module.js';
import type { Parameter } from '../parameter.js';
import type { Kind } from '../registry.js';
import { type Entries, KIND, addItems, describeParameters, entriesOf } from './items.js';
import type { Child } from './lists.js';

/** Items in fields named by their keys. */
abstract class Dict<Item, Given = Item> extends Module {
  constructor(items: Entries<Given> | null = null) {
    super();
    this.update(inOrder(`${this[KIND]}s`, items)[0] ?? {});
  }

  /** @internal */
  get [KIND](): Kind {
    return 'module';
  }

  /** The keys and values, in the order of their addition. */
  items(): Named<Item>[] {
    return slotsOf(this, this[KIND]) as Named<Item>[];
  }

  /** Adds or replaces items. */
  update(items: Entries<Given>): void {
    addItems(this, this[KIND], items instanceof Dict ? items.items() : entriesOf(`${this._get_name()}.update`, items));
  }

  /** The number of items. */
  __len__(): number {
    return this.items().length;
  }

  /** The number of items. */
  override get length(): number {
    return this.__len__();
  }

  [Symbol.iterator](): IterableIterator<string> {
    return this.keys().values();
  }

  keys(): string[] {
    return this.items().map(([key]) => key);
  }

  values(): Item[] {
    return itemsOf(this.items());
  }

  /** Removes an item and returns it. */
  pop(key: string): Item {
    const entry = this.items().find(([name]) => name === key);
    if (entry === undefined) throw keyError(key);
    removeField(this, key);
    return entry[1];
  }

  clear(): void {
    for (const key of this.keys()) removeField(this, key);
  }
}

class Modules<Item extends Module> extends Dict<Item, Module> {}

class Parameters extends Dict<Parameter, Tensor> {
  /** @internal */
  override get [KIND](): Kind {
    return 'parameter';
  }

  /** Adds or replaces parameters. As with a Python dict, a plain object's keys are sorted; pairs keep their order. */
  override update(parameters: Entries<Tensor>): void {
    const isPythonDict = parameters instanceof Map && 'setdefault' in parameters && !('move_to_end' in parameters);
    if (!isPlainObject(parameters) && !isPythonDict) super.update(parameters);
    else super.update(entriesOf<Tensor>('', parameters).sort(([a], [b]) => (a < b ? -1 : 1)));
  }

  /** The parameter under a key, or else `fallback`. */
  get<Fallback = null>(key: string, fallback: Fallback = null as Fallback): Parameter | Fallback {
    return this.items().find(([name]) => name === key)?.[1] ?? fallback;
  }

  override forward(): never {
    throw new RuntimeError('ParameterDict should not be called.');
  }

  override extra_repr(): string {
    return describeParameters(this, ({ dtype }) => `torch.${dtype.scalarName}Tensor`);
  }
}

/** Modules by key. Each is a field, typed as it was given. */
export type ModuleDict<Items extends Record<string, Module> = Record<string, Child>> = Modules<Items[keyof Items]> &
  Items;
export const ModuleDict = Modules as {
  new <Items extends Record<string, Module> = Record<string, Child>>(modules?: Items | null): ModuleDict<Items>;
  new <Item extends Module = Child>(modules: Iterable<readonly [string, Item]>): ModuleDict<Record<string, Item>>;
};

/** Parameters by key. Each is a field. */
export type ParameterDict<Key extends string = string> = Parameters & Record<Key, Parameter>;
export const ParameterDict = Parameters as new <Key extends string = string>(
  parameters?: Readonly<Record<Key, Tensor>> | Iterable<readonly [Key, Tensor]> | null,
) => ParameterDict<Key>;

keepNames({ ModuleDict, ParameterDict });
