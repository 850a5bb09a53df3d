import {
  NotImplementedError,
  Tensor,
  TypeError,
  checkAssertion,
  checkIndex,
  checkType,
  checkValue,
  typeName,
  warn,
} from '../../core/index.js';
import { type Values, signature } from '../../dispatch/python-signature.js';
import { inOrder } from '../../dispatch/python-values.js';
import { randperm } from '../../generated/namespaces/torch.js';

/** What can be read by index: a dataset, an array, or a tensor, whose samples are its rows. */
export type Samples<Item> =
  | { __getitem__(index: number): Item }
  | ArrayLike<Item>
  // Not `Iterable<Item>`, which would infer `unknown` from a subclass of `Dataset` that names no type.
  | (Tensor & { readonly mT: Item });

const hasMethod = <Name extends string>(
  value: unknown,
  name: Name,
): value is Record<Name, (...args: unknown[]) => unknown> => typeof Object(value)[name] === 'function';

/** Python's `len`. */
export function lengthOf(value: unknown): number {
  if (value instanceof Tensor) return value.size(0);
  const length: unknown = hasMethod(value, '__len__') ? value.__len__() : (Object(value).length ?? Object(value).size);
  checkType(length !== undefined, () => `object of type '${typeName(value)}' has no len()`);
  checkType(Number.isInteger(length), () => `'${typeName(length)}' object cannot be interpreted as an integer`);
  return length as number;
}

/** Python's `samples[index]`. */
export function itemAt<Item>(samples: Samples<Item>, index: number): Item {
  if (samples instanceof Tensor) return samples.index([index]) as Item;
  if (hasMethod(samples, '__getitem__')) return samples.__getitem__(index) as Item;
  if (samples instanceof Map && samples.has(index)) return samples.get(index);
  checkType(
    Array.isArray(samples) || ArrayBuffer.isView(samples),
    () => `'${typeName(samples)}' object is not subscriptable`,
  );
  checkType(Number.isInteger(index), () => `list indices must be integers or slices, not ${typeName(index)}`);
  const list = samples as ArrayLike<Item>;
  checkIndex(index >= -list.length && index < list.length, 'list index out of range');
  return list[index < 0 ? index + list.length : index];
}

/** Several samples, in one call where the dataset has `__getitems__`. */
export function itemsAt<Item>(samples: Samples<Item>, indices: readonly number[]): Item[] {
  if (hasMethod(samples, '__getitems__')) return samples.__getitems__(indices) as Item[];
  return indices.map((index) => itemAt<Item>(samples, index));
}

/** Indices from an array, a tensor or another iterable. */
export function indicesOf(indices: Iterable<number> | Tensor): number[] {
  return indices instanceof Tensor ? indices.tolist<number[]>() : [...indices];
}

/** What Python gives a `len`: a subclass defines `__len__`, and callers read `length`. */
export abstract class Sized {
  /** The number of items. */
  __len__(): number {
    throw new TypeError(`object of type '${typeName(this)}' has no len()`, 'define __len__()');
  }

  /** Python's `len(this)`. */
  get length(): number {
    return this.__len__();
  }
}

/** Samples that are read by index. A subclass defines `__len__` and `__getitem__`, which may be async. */
export class Dataset<Item = unknown> extends Sized {
  /** Python's `this[index]`. */
  __getitem__(_index: number): Item {
    throw new NotImplementedError('Subclasses of Dataset should implement __getitem__.');
  }

  *[Symbol.iterator](): Iterator<Item> {
    for (let index = 0; index < this.length; index++) yield this.__getitem__(index);
  }
}

/**
 * A stream of samples.
 * A subclass defines `*[Symbol.iterator]()`, which is Python's `__iter__`, or `async *[Symbol.asyncIterator]()`.
 */
export class IterableDataset<Item = unknown> extends Dataset<Item> {
  override [Symbol.iterator](): Iterator<Item> {
    throw new NotImplementedError('Subclasses of IterableDataset should implement [Symbol.iterator].');
  }
}

/** Each sample is one row of every tensor. */
export class TensorDataset<Tensors extends Tensor[] = Tensor[]> extends Dataset<Tensors> {
  readonly tensors: Tensors;

  constructor(...tensors: Tensors) {
    super();
    for (const tensor of tensors) {
      checkType(tensor instanceof Tensor, () => `TensorDataset takes tensors, not ${typeName(tensor)}`);
      checkAssertion(tensor.size(0) === tensors[0].size(0), 'Size mismatch between tensors');
    }
    this.tensors = tensors;
  }

  override __getitem__(index: number): Tensors {
    return this.tensors.map((tensor) => tensor.index([index])) as Tensors;
  }

  override __len__(): number {
    return itemAt(this.tensors, 0).size(0);
  }
}

/** The samples of a dataset at `indices`. */
export class Subset<Item = unknown> extends Dataset<Item> {
  readonly indices: readonly number[];

  constructor(
    readonly dataset: Samples<Item>,
    indices: Iterable<number> | Tensor,
  ) {
    [dataset, indices] = inOrder('dataset indices', dataset, indices);
    super();
    this.indices = indicesOf(indices);
  }

  override __getitem__(index: number): Item {
    return itemAt(this.dataset, itemAt(this.indices, index));
  }

  /** Several samples at once. */
  __getitems__(indices: readonly number[]): Item[] {
    if (this.__getitem__ !== Subset.prototype.__getitem__) return indices.map((index) => this.__getitem__(index));
    return itemsAt(this.dataset, itemsAt(this.indices, indices));
  }

  override __len__(): number {
    return this.indices.length;
  }
}

/** Datasets, end to end. */
export class ConcatDataset<Item = unknown> extends Dataset<Item> {
  readonly datasets: readonly Samples<Item>[];
  /** Where each dataset ends. */
  readonly cumulative_sizes: readonly number[];

  constructor(datasets: Iterable<Samples<Item>>) {
    super();
    this.datasets = [...inOrder('datasets', datasets)[0]];
    checkAssertion(this.datasets.length > 0, 'datasets should not be an empty iterable');
    let end = 0;
    this.cumulative_sizes = this.datasets.map((dataset) => {
      checkAssertion(!(dataset instanceof IterableDataset), 'ConcatDataset does not support IterableDataset');
      return (end += lengthOf(dataset));
    });
  }

  override __getitem__(index: number): Item {
    checkValue(-index <= this.length, 'absolute value of index should not exceed dataset length');
    const position = index < 0 ? index + this.length : index;
    const ends = this.cumulative_sizes;
    let [first, last] = [0, ends.length];
    while (first < last) {
      const middle = (first + last) >> 1;
      if (position < ends[middle]) last = middle;
      else first = middle + 1;
    }
    return itemAt(itemAt(this.datasets, first), position - (ends[first - 1] ?? 0));
  }

  override __len__(): number {
    return itemAt(this.cumulative_sizes, -1);
  }
}

/** Streams, one after another. */
export class ChainDataset<Item = unknown> extends IterableDataset<Item> {
  constructor(readonly datasets: Iterable<IterableDataset<Item>>) {
    super();
  }

  override *[Symbol.iterator](): Iterator<Item> {
    for (const dataset of this.datasets) {
      checkAssertion(dataset instanceof IterableDataset, 'ChainDataset only supports IterableDataset');
      yield* dataset;
    }
  }

  override __len__(): number {
    return sum([...this.datasets].map(lengthOf));
  }
}

/** Compensated, as Python's `sum` is, so that ten times 0.1 is 1. */
function sum(values: readonly number[]): number {
  let [total, lost] = [0, 0];
  for (const value of values) {
    const next = total + value;
    lost += Math.abs(total) >= Math.abs(value) ? total - next + value : value - next + total;
    total = next;
  }
  return total + lost;
}

/** Rounds each share down, then deals out what is left. */
function countsFor(fractions: readonly number[], total: number): number[] {
  const floors = fractions.map((fraction, i) => {
    checkValue(fraction >= 0 && fraction <= 1, `Fraction at index ${i} is not between 0 and 1`);
    return Math.floor(total * fraction);
  });
  const left = total - sum(floors);
  return floors.map((floor, i) => {
    const count = floor + Math.ceil((left - i) / floors.length);
    if (count === 0) warn(`Length of split at index ${i} is 0. This might result in an empty dataset.`);
    return count;
  });
}

const bindSplit = signature('random_split', 'float[] lengths, Generator? generator=None');

/** Splits a dataset at random into parts with the given lengths, or fractions that add up to 1. */
export function random_split<Item>(dataset: Samples<Item>, ...values: Values<'random_split'>): Subset<Item>[] {
  [dataset, ...values] = inOrder('dataset', dataset, ...values);
  const { lengths, generator } = bindSplit(values);
  const total = lengthOf(dataset);
  const counts = sum(lengths) <= 1 && sum(lengths) >= 1 - 1e-9 ? countsFor(lengths, total) : lengths;
  checkValue(sum(counts) === total, 'Sum of input lengths does not equal the length of the input dataset!');
  checkValue(
    counts.every((count) => Number.isInteger(count) && count >= 0),
    'lengths must be whole numbers that are not negative, or fractions that add up to 1',
  );
  const order = indicesOf(randperm(total, { generator }));
  let end = 0;
  return counts.map((count) => new Subset(dataset, order.slice(end, (end += count))));
}
