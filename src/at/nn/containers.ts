import { RuntimeError, Tensor, checkIndex, checkType, isPlainObject, keepNames } from '../core/index.js';
import { typeName } from '../dispatch/signature.js';
import {
  type Named,
  addChildren,
  addFields,
  checkName,
  isModule,
  keyError,
  ownChildren,
  ownFields,
  ownParameters,
  removeField,
} from './members.js';
import { type Layer, Module } from './module.js';
import { Parameter } from './parameter.js';
import { formatBlock } from './repr.js';

function listOf<Item>(caller: string, items: Iterable<Item>): Item[] {
  const isIterable = Symbol.iterator in Object(items) && !(items instanceof Tensor);
  checkType(isIterable, () => `${caller} should be called with an iterable, but got ${typeName(items)}`);
  return [...items];
}

type Entries<Item> = Readonly<Record<string, Item>> | Iterable<readonly [string, Item]>;

function entriesOf<Item>(caller: string, given: Entries<Item>): Named<Item>[] {
  if (given instanceof Dict) return given.items();
  if (isPlainObject(given)) return Object.entries(given) as Named<Item>[];
  return listOf(caller, given as Iterable<Named<Item>>).map((pair, i) => {
    checkType(Array.isArray(pair) && pair.length === 2, `${caller}: element #${i} should be a [key, value] pair`);
    return pair;
  });
}

function addParameters(module: Module, entries: Named<Tensor>[]): void {
  const wrapped = entries.map(([name, value]): Named<Parameter> => {
    checkName(module, 'parameter', name, (held) => held instanceof Parameter);
    return [name, value instanceof Parameter ? value : new Parameter(value)];
  });
  addFields(module, wrapped);
}

function describeParameters(module: Module, kindOf: (parameter: Parameter) => string): string {
  const describe = (one: Parameter): string => `Parameter containing: [${kindOf(one)} of size ${one.sizes.join('x')}]`;
  return ownParameters(module)
    .map(([name, parameter]) => `  (${name}): ${describe(parameter)}`)
    .join('\n');
}

/** Items under the names `0`, `1` and so on. `Given` is what may be put in. */
abstract class List<Item, Given = Item> extends Module {
  [index: number]: Item;

  /** @internal */
  protected slots(): Named<Item>[] {
    const isSlot = ([name, value]: Named<unknown>): boolean => isModule(value) || /^\d+$/.test(name);
    return ownFields(this).filter(isSlot) as Named<Item>[];
  }

  /** @internal */
  protected store(entries: Named<Given | Item>[]): void {
    addChildren(this, entries);
  }

  /** @internal Numbers the items afresh. */
  private reset(items: (Given | Item)[]): void {
    const before = this.slots();
    // Stored first, so that a bad item changes nothing.
    this.store(items.map((item, i) => [String(i), item]));
    const numbered = items.map((_, i): Named<Item> => [String(i), this[i]]);
    for (const [name] of [...before, ...numbered]) removeField(this, name);
    addFields(this, numbered);
  }

  /** The number of items. */
  override get length(): number {
    return this.slots().length;
  }

  [Symbol.iterator](): IterableIterator<Item> {
    return this.slots()
      .map(([, item]) => item)
      .values();
  }

  /** Each item with its position, as Python's `enumerate` gives them. */
  entries(): [number, Item][] {
    return [...[...this].entries()];
  }

  /** The item at a position, which may count from the end. */
  at(index: number): Item {
    const slot = this.slots().at(index);
    checkIndex(slot && Number.isInteger(index), () => `index ${index} is out of range`);
    return slot[1];
  }

  /** Adds an item at the end. */
  append(item: Given): this {
    return this.extend([item]);
  }

  /** Adds items at the end. */
  extend(items: Iterable<Given>): this {
    const { length } = this;
    this.store(listOf(`${this._get_name()}.extend`, items).map((item, i) => [String(length + i), item]));
    return this;
  }

  /** Adds an item before a position. */
  insert(index: number, item: Given): this {
    const items: (Given | Item)[] = [...this];
    checkIndex(Math.abs(index) <= items.length, () => `Index out of range: ${index}`);
    items.splice(index, 0, item);
    this.reset(items);
    return this;
  }

  /** Removes the item at a position and returns it. */
  pop(index: number): Item {
    const [item, items] = [this.at(index), [...this]];
    items.splice(index, 1);
    this.reset(items);
    return item;
  }
}

/** Calls its modules in turn, each on the output of the one before. An object gives them names. */
export class Sequential extends List<Layer, Module> {
  constructor(...modules: Module[] | [named: Readonly<Record<string, Module>> | ReadonlyMap<string, Module>]) {
    super();
    const [first] = modules;
    checkType(!Array.isArray(first), 'list is not a Module subclass. Spread it: new nn.Sequential(...layers)');
    const isNamed = modules.length === 1 && (isPlainObject(first) || first instanceof Map);
    if (isNamed) addChildren(this, entriesOf('Sequential', first as Entries<Module>));
    else this.extend(modules as Module[]);
  }

  override forward(input: Tensor): Tensor {
    return this.slots().reduce((value, [, module]) => module(value), input);
  }

  /** Python's `[start:end]`: the same modules under the same names. */
  slice(start?: number, end?: number): Sequential {
    return new Sequential(new Map(this.slots().slice(start, end)));
  }
}

/** An array of modules that its owner sees as children, which a plain array's are not. */
export class ModuleList<Item extends Module | null = Layer> extends List<Item> {
  constructor(modules: Iterable<Item> | null = null) {
    super();
    this.extend(modules ?? []);
  }

  /** Python's `[start:end]`. */
  slice(start?: number, end?: number): ModuleList<Item> {
    return new ModuleList([...this].slice(start, end));
  }

  /** PyTorch's printed form, in which a run of equal modules is one entry. */
  override toString(): string {
    const texts = Array.from(this, (item) => String(item ?? 'None'));
    const starts = [...texts.keys()].filter((i) => texts[i] !== texts[i - 1]);
    const lines = starts.map((start, run) => {
      const count = (starts[run + 1] ?? texts.length) - start;
      return `${count === 1 ? `(${start}):` : `(${start}-${start + count - 1}): ${count} x`} ${texts[start]}`;
    });
    return formatBlock(this._get_name(), lines);
  }
}

/** An array of parameters that its owner sees. A plain tensor put in it becomes a parameter. */
export class ParameterList extends List<Parameter, Tensor> {
  constructor(values: Iterable<Tensor> | null = null) {
    super();
    this.extend(values ?? []);
  }

  /** @internal */
  protected override store(entries: Named<Tensor>[]): void {
    addParameters(this, entries);
  }

  override forward(): never {
    throw new RuntimeError('ParameterList should not be called.');
  }

  override extra_repr(): string {
    return describeParameters(this, ({ dtype }) => String(dtype));
  }
}

/** Items in fields named by their keys. */
abstract class Dict<Item, Given = Item> extends Module {
  /** The keys and values, in the order of their addition. */
  abstract items(): Named<Item>[];

  /** Adds or replaces items. */
  abstract update(items: Entries<Given>): void;

  /** The number of items. */
  override get length(): number {
    return this.items().length;
  }

  [Symbol.iterator](): IterableIterator<string> {
    return this.keys().values();
  }

  keys(): string[] {
    return this.items().map(([key]) => key);
  }

  values(): Item[] {
    return this.items().map(([, item]) => item);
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

class Modules<Item extends Module> extends Dict<Item> {
  constructor(modules: Entries<Item> | null = null) {
    super();
    this.update(modules ?? {});
  }

  items(): Named<Item>[] {
    return ownChildren(this) as Named<Item>[];
  }

  update(modules: Entries<Item>): void {
    addChildren(this, entriesOf('ModuleDict.update', modules));
  }
}

class Parameters extends Dict<Parameter, Tensor> {
  constructor(parameters: Entries<Tensor> | null = null) {
    super();
    this.update(parameters ?? {});
  }

  items(): Named<Parameter>[] {
    return ownParameters(this);
  }

  /** Adds or replaces parameters. As with a Python dict, a plain object's keys are sorted; pairs keep their order. */
  update(parameters: Entries<Tensor>): void {
    const entries = entriesOf('ParameterDict.update', parameters);
    addParameters(this, isPlainObject(parameters) ? entries.sort(([a], [b]) => (a < b ? -1 : 1)) : entries);
  }

  override forward(): never {
    throw new RuntimeError('ParameterDict should not be called.');
  }

  override extra_repr(): string {
    return describeParameters(this, ({ dtype }) => `torch.${dtype.scalarName}Tensor`);
  }
}

/** Modules by key. Each is a field, typed as it was given. */
export type ModuleDict<Items extends Record<string, Module> = Record<string, Layer>> = Modules<Items[keyof Items]> &
  Items;
export const ModuleDict = Modules as {
  new <Items extends Record<string, Module> = Record<string, Layer>>(modules?: Items | null): ModuleDict<Items>;
  new <Item extends Module>(modules: Iterable<readonly [string, Item]>): ModuleDict<Record<string, Item>>;
};

/** Parameters by key. Each is a field. */
export type ParameterDict<Key extends string = string> = Parameters & Record<Key, Parameter>;
export const ParameterDict = Parameters as new <Key extends string = string>(
  parameters?: Readonly<Record<Key, Tensor>> | Iterable<readonly [Key, Tensor]> | null,
) => ParameterDict<Key>;

keepNames({ ModuleDict, ModuleList, ParameterDict, ParameterList, Sequential });
