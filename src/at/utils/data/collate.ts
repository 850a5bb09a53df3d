import {
  type Dynamic,
  KeyError,
  Scalar,
  type ScalarLike,
  Tensor,
  check,
  checkType,
  float64,
  isPlainObject,
  isPythonInt,
  typeName,
} from '../../core/index.js';
import { as_tensor, stack, tensor } from '../../generated/namespaces/torch.js';
import { type Samples, Subset, TensorDataset, itemAt, itemsAt } from './datasets.js';

/** The type of a batch of `Item`s. */
export type Collated<Item> = Item extends Tensor | ScalarLike | ArrayBufferView
  ? Tensor
  : Item extends string
    ? string[]
    : Item extends ReadonlyMap<infer Key, infer Value>
      ? Map<Key, Collated<Value>>
      : Item extends object
        ? { [Key in keyof Item]: Collated<Item[Key]> }
        : unknown;

const isFloat = (value: unknown): boolean =>
  typeof value === 'number' ? !isPythonInt(value) : value instanceof Scalar && !value.isComplex;

function column(batch: readonly unknown[], key: unknown): unknown[] {
  return batch.map((sample) => {
    const value = sample instanceof Map ? sample.get(key) : Object(sample)[key as string];
    if (sample instanceof Map ? !sample.has(key) : value === undefined) throw new KeyError(`'${key}'`);
    return value;
  });
}

/** A named tuple keeps its class, and any other sequence becomes a list. */
const listLike = (model: Dynamic, items: unknown[]): unknown =>
  model.constructor._fields ? model.constructor._make(items) : items;

function dictLike(model: Map<unknown, unknown>, entries: [unknown, unknown][]): unknown {
  return entries.reduce((made, entry) => made.set(...entry), new (model.constructor as MapConstructor)());
}

function collate(batch: readonly unknown[]): unknown {
  const first = itemAt(batch, 0);
  if (first instanceof Tensor) return stack(batch as Tensor[]);
  if (ArrayBuffer.isView(first)) return stack(batch.map((sample) => as_tensor(sample as ArrayBufferView)));
  if (Object(first).__as_tensor__) return as_tensor(batch as never);
  if (typeof first === 'string') return batch;
  if (['number', 'bigint', 'boolean'].includes(typeof first) || first instanceof Scalar) {
    return tensor(batch as ScalarLike[], { dtype: batch.some(isFloat) ? float64 : null });
  }
  if (Array.isArray(first)) {
    check(
      batch.every((sample) => Object(sample).length === first.length),
      'each element in list of batch should be of equal size',
    );
    return listLike(
      first,
      Array.from(first, (_, position) => collate(batch.map((sample) => Object(sample)[position]))),
    );
  }
  const entry = <Key>(key: Key): [Key, unknown] => [key, collate(column(batch, key))];
  if (first instanceof Map) return dictLike(first, [...first.keys()].map(entry));
  checkType(
    isPlainObject(first),
    `default_collate: batch must contain tensors, numpy arrays, numbers, dicts or lists; found <class '${typeName(first)}'>`,
  );
  return Object.fromEntries(Object.keys(first).map(entry));
}

/** Joins samples into a batch of the same structure, stacking tensors and numbers along a new first dimension. */
export function default_collate<Item>(batch: readonly Item[]): Collated<Item> {
  return collate(batch) as Collated<Item>;
}

/** A sample with a tensor in the place of each typed array. */
export function default_convert(data: unknown): Dynamic {
  if (ArrayBuffer.isView(data)) return as_tensor(data);
  if (Array.isArray(data)) return listLike(data, Array.from(data, default_convert));
  const entry = <Key>([key, value]: [Key, unknown]): [Key, unknown] => [key, default_convert(value)];
  if (data instanceof Map) return dictLike(data, [...data].map(entry));
  return isPlainObject(data) && data.constructor === Object
    ? Object.fromEntries(Object.entries(data).map(entry))
    : data;
}

/** Whether `dataset` is a `Kind` that reads its samples in `Kind`'s own way. */
function readsAs<Kind>(dataset: unknown, Kind: abstract new (...args: never[]) => Kind): dataset is Kind {
  return (
    dataset instanceof Kind &&
    ['__getitem__', '__getitems__'].every((name) => Object(dataset)[name] === Kind.prototype[name])
  );
}

/** `default_collate` of the samples at `indices`, where they are rows of a `TensorDataset`: one op for each tensor. */
export function rowsAt(dataset: Samples<unknown>, indices: readonly number[]): Tensor[] | undefined {
  if (readsAs<Subset>(dataset, Subset)) return rowsAt(dataset.dataset, itemsAt(dataset.indices, indices));
  if (!readsAs<TensorDataset>(dataset, TensorDataset) || indices.length === 0 || !indices.every(Number.isInteger))
    return undefined;
  const rows = tensor(indices);
  return dataset.tensors.map((whole) => whole.index([rows]).contiguous());
}
