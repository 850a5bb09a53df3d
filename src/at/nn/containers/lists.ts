import { type Dynamic, RuntimeError, type Tensor, checkIndex, keepNames } from '../../core/index.js';
import { inOrder } from '../../dispatch/python-values.js';
import { type Named, itemsOf, removeField, slotsOf } from '../members.js';
import { type AnyModule, Module } from '../module.js';
import type { Parameter } from '../parameter.js';
import type { Kind } from '../registry.js';
import { formatBlock } from '../repr.js';
import { KIND, addItems, describeParameters, listOf } from './items.js';

/** An item of a container that says no more of it: it takes any arguments, gives a tensor, and has any attributes. */
export interface Child extends AnyModule {
  forward(...args: Dynamic[]): Tensor;
}

/** Numbers the items afresh. */
function renumber(list: List<unknown>, items: unknown[]): void {
  const before = slotsOf(list, list[KIND]);
  const numbered = items.map((item, i): Named<unknown> => [String(i), item]);
  // Stored first, so that a bad item changes nothing.
  addItems(list, list[KIND], numbered);
  const stored = numbered.map(([name], i): Named<unknown> => [name, list[i]]);
  for (const [name] of [...before, ...numbered]) removeField(list, name);
  addItems(list, list[KIND], stored);
}

/** Items under the names `0`, `1` and so on. `Given` is what may be put in, and `Indexed` what a position gives. */
export abstract class List<Item, Given = Item, Indexed = Item> extends Module {
  [index: number]: Indexed;

  /** @internal */
  get [KIND](): Kind {
    return 'module';
  }

  /** The number of items. */
  __len__(): number {
    return slotsOf(this, this[KIND]).length;
  }

  /** The number of items. */
  override get length(): number {
    return this.__len__();
  }

  [Symbol.iterator](): IterableIterator<Item> {
    return (itemsOf(slotsOf(this, this[KIND])) as Item[]).values();
  }

  /** Each item with its position, as Python's `enumerate` gives them. */
  entries(): [number, Item][] {
    return [...[...this].entries()];
  }

  /** An array of `fn` of each item, as a list comprehension gives. */
  map<Result>(fn: (item: Item, index: number) => Result): Result[] {
    return [...this].map((item, index) => fn(item, index));
  }

  /** The item at a position, which may count from the end. */
  at(index: number): Indexed {
    return slotAt(this, index)[1] as Indexed;
  }

  /** Adds an item at the end. */
  append(item: Given): this {
    return this.extend([item]);
  }

  /** Adds items at the end. */
  extend(items: Iterable<Given>): this {
    const length = this.__len__();
    addItems(
      this,
      this[KIND],
      listOf(`${this._get_name()}.extend`, items).map((item, i) => [String(length + i), item]),
    );
    return this;
  }

  /** Adds an item before a position. */
  insert(index: number, item: Given): this {
    const items: unknown[] = [...this];
    checkIndex(Math.abs(index) <= items.length, () => `Index out of range: ${index}`);
    items.splice(index, 0, item);
    renumber(this, items);
    return this;
  }

  /** Removes the item at a position and returns it. */
  pop(index: number): Item {
    const [[, item], items] = [slotAt(this, index), [...this]];
    items.splice(index, 1);
    renumber(this, items);
    return item as Item;
  }
}

function slotAt(list: List<unknown>, index: number): Named<unknown> {
  const slot = slotsOf(list, list[KIND]).at(index);
  checkIndex(slot && Number.isInteger(index), () => `index ${index} is out of range`);
  return slot;
}

/** An array of modules that its owner sees as children, which a plain array's are not. */
export class ModuleList<Item extends Module | null = Child> extends List<
  Item,
  Module | null,
  Item & (Record<string, Dynamic> | null)
> {
  constructor(modules: Iterable<Item> | null = null) {
    super();
    this.extend(inOrder('modules', modules)[0] ?? []);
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
    this.extend(inOrder('values', values)[0] ?? []);
  }

  /** @internal */
  override get [KIND](): Kind {
    return 'parameter';
  }

  override forward(): never {
    throw new RuntimeError('ParameterList should not be called.');
  }

  override extra_repr(): string {
    return describeParameters(this, ({ dtype }) => String(dtype));
  }
}

keepNames({ ModuleList, ParameterList });
