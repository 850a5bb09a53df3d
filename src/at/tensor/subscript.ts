import {
  IndexError,
  type ScalarLike,
  Tensor,
  TypeError,
  bool,
  checkFits,
  checkIndex,
  checkType,
  checkValue,
  extendTensor,
  firstElement,
  int64,
  isIntegralOrBool,
  isScalar,
  newTensor,
  sameShape,
  scalarTensor,
  typeName,
} from '../core/index.js';
import { isKeywords } from '../dispatch/signature.js';
import { fromArrays, fromData } from '../ops/creation/from-data.js';
import { slice } from '../ops/views/slice.js';
import { aliasView } from '../ops/views/strided.js';
import { index, isMask, putInPlace } from '../ops/subscripts/advanced.js';
import { Ellipsis, type IndexItem, SliceItem } from '../ops/subscripts/items.js';
import { parseSubscript } from '../ops/subscripts/parse.js';

/** What stands between Python's brackets: its text, an array of its items, or its only item. */
export type Subscript = string | readonly IndexItem[] | Exclude<IndexItem, readonly unknown[]>;

declare module '../core/tensor.js' {
  interface Tensor {
    /**
     * Python's `x[…]`: a view, or a copy where the subscript holds tensors or lists.
     * ``x.index`1:, ..., None, ${idx}` `` and `x.index([Slice(1), Ellipsis, null, idx])` are the same.
     */
    index(text: TemplateStringsArray, ...holes: IndexItem[]): Tensor;
    index(subscript: Subscript): Tensor;
    /** Python's `x[…] = value`, as in `x.index_put_(':, 0', value)`. With `accumulate`, adds at index tensors instead. */
    index_put_(
      subscript: Subscript,
      value: Tensor | ScalarLike,
      accumulate?: boolean | { accumulate?: boolean },
    ): Tensor;
    /** Iterates over views along the first dimension. */
    [Symbol.iterator](): Iterator<Tensor>;
  }
}

function itemsOf(subscript: unknown, holes: readonly unknown[]): unknown[] {
  if (Array.isArray(subscript) && 'raw' in subscript) return parseSubscript(subscript, holes);
  checkType(holes.length === 0, 'index() takes one subscript: put its items in an array');
  if (typeof subscript === 'string') return parseSubscript([subscript], []);
  return Array.isArray(subscript) ? subscript : [subscript];
}

function listAsTensor(item: unknown): unknown {
  if (!Array.isArray(item) && !ArrayBuffer.isView(item)) return fromArrays(item) ?? item;
  const list = fromData(item, null);
  return list.dtype === bool ? list : list.to(int64);
}

function dimsTaken(item: unknown): number {
  if (item instanceof Tensor) return isMask(item) ? item.ndim : 1;
  return item === null || item === undefined || item === Ellipsis || typeof item === 'boolean' ? 0 : 1;
}

/** Python reads a 0-d index tensor as the number that it holds, unless it stands for a `vmap`'s batch of them. */
function plainItem(item: unknown): unknown {
  if (typeof item === 'bigint') return Number(item);
  if (!(item instanceof Tensor) || item.ndim > 0 || !isIntegralOrBool(item.dtype) || 'level' in item) return item;
  return isMask(item) ? Boolean(firstElement(item)) : Number(firstElement(item));
}

/** Applies the numbers, slices and new dimensions as views, and returns the index tensors that are left to apply. */
function applyBasicItems(self: Tensor, given: readonly unknown[]): [Tensor, (Tensor | null)[]] {
  const items = given.map(listAsTensor);
  const taken = items.reduce<number>((count, item) => count + dimsTaken(item), 0);
  checkIndex(taken <= self.ndim, () => `too many indices for tensor of dimension ${self.ndim}`);
  const indices: (Tensor | null)[] = [];
  let view = self;
  let dim = 0;
  let indexedUpTo = 0;
  const addIndex = (tensor: Tensor): void => {
    for (; indexedUpTo < dim; indexedUpTo++) indices.push(null);
    indices.push(tensor);
    indexedUpTo = dim += dimsTaken(tensor);
  };
  items.map(plainItem).forEach((item, position) => {
    if (typeof item === 'number' && Number.isInteger(item)) {
      const size = view.size(dim);
      checkIndex(
        item >= -size && item < size,
        () => `index ${item} is out of bounds for dimension ${position} with size ${size}`,
      );
      view = view.select(dim, item);
    } else if (item instanceof SliceItem) {
      const { start, stop, step } = item;
      checkValue(step !== 0, 'slice step cannot be zero');
      checkValue(step === null || step > 0, 'step must be greater than zero');
      const isWhole = !start && stop === null && (step ?? 1) === 1;
      if (!isWhole || items.length === 1) view = slice(view, dim, start, stop, step ?? 1);
      dim++;
    } else if (item === Ellipsis) {
      dim += self.ndim - taken;
    } else if (item === null || item === undefined) {
      view = view.unsqueeze(dim++);
    } else if (typeof item === 'boolean') {
      view = view.unsqueeze(dim);
      addIndex(newTensor([Number(item)], int64));
    } else if (item instanceof Tensor) {
      addIndex(item);
    } else {
      throw new IndexError(
        `only integers, slices (\`:\`), ellipsis (\`...\`), None and long or byte Variables are valid indices (got ${typeName(item)})`,
      );
    }
  });
  return [view, indices];
}

/** A value may have more dimensions than its place, as long as the extra ones have size 1. */
function withoutLeadingOnes(value: Tensor): Tensor {
  const first = value.sizes.findIndex((size) => size !== 1);
  return first === 0 || value.ndim === 0 ? value : value.view(first < 0 ? [] : value.sizes.slice(first));
}

function assignedValue(self: Tensor, value: unknown): Tensor {
  if (value instanceof Tensor) return value;
  checkType(isScalar(value), () => `can't assign a ${typeName(value)} to a torch.${self.dtype.scalarName}Tensor`);
  checkFits(value, self.dtype);
  return scalarTensor(value, self.dtype);
}

extendTensor({
  index(subscript: unknown, ...holes: unknown[]): Tensor {
    const [view, indices] = applyBasicItems(this, itemsOf(subscript, holes));
    if (indices.length > 0) return index(view, indices);
    return view === this ? aliasView(this) : view;
  },

  index_put_(subscript: unknown, given: unknown, options: unknown = false): Tensor {
    const { accumulate = false, ...unknown } = isKeywords(options) ? options : { accumulate: options };
    checkType(
      typeof accumulate === 'boolean' && Object.keys(unknown).length === 0,
      "index_put_() takes no argument after the value but a bool, 'accumulate'",
    );
    checkType(!this.storage.sparse, 'Cannot assign to a sparse tensor');
    const value = assignedValue(this, given);
    const [view, indices] = applyBasicItems(this, itemsOf(subscript, []));
    if (indices.length > 0) putInPlace(view, indices, withoutLeadingOnes(value), accumulate);
    else if (accumulate) view.add_(value);
    else if (sameShape(view.sizes, value.sizes)) view.copy_(value);
    else if (value.ndim === 0) view.fill_(value);
    else view.copy_(withoutLeadingOnes(value).expand(view.sizes));
    return this;
  },

  [Symbol.iterator](): Iterator<Tensor> {
    checkType(this.ndim > 0, 'iteration over a 0-d tensor');
    return this.unbind(0)[Symbol.iterator]();
  },
});

// JavaScript cannot overload brackets, and would give `undefined` or drop the write. The usual slips throw instead.
for (const key of [-1, 0, 1, 2, 3]) {
  const refuse = (instead: string) => (): never => {
    throw new TypeError(`a Tensor cannot be subscripted with brackets in JavaScript: write ${instead}`);
  };
  Object.defineProperty(Tensor.prototype, key, {
    get: refuse(`x.index(${key})`),
    set: refuse(`x.index_put_(${key}, value)`),
  });
}
