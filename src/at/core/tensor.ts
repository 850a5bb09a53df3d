import type { History } from './history.js';
import type { DType } from './dtype.js';
import { IndexError, check, checkType } from './errors.js';
import type { ScalarLike } from './scalar.js';
import { type Shape, formatShape, numelOf, wrapDim } from './shape.js';
import { Storage, type VersionCounter } from './storage.js';
import { contiguousStrides, spanOf } from './strides.js';

/** What sends a tensor off the dispatcher's straight path. Primitives never see the first three. */
export const Flag = {
  /** The elements read as the conjugates of what is stored. */
  conjugate: 1,
  /** The elements read as the negatives of what is stored. */
  negative: 2,
  named: 4,
  /** A 0-d tensor made from a Python number, which yields to other operands in promotion. */
  wrappedNumber: 8,
  /** Inside `vmap`, it stands for every example. */
  batched: 16,
  /** The storage holds a sparse tensor's indices and values. */
  sparse: 32,
  /** The storage is on the meta device. */
  meta: 64,
} as const;

/**
 * A strided view of a storage. Views of one storage alias: a write to one shows in the others.
 * Each op's declaration adds its methods.
 */
export class Tensor {
  /** @internal */
  declare storage: Storage;
  /** The type of the elements. */
  declare readonly dtype: DType;
  /** @internal Never changed in place, so tensors can share the array. */
  declare sizes: Shape;
  /** @internal */
  declare strides: Shape;
  /** @internal */
  declare offset: number;
  /** @internal */
  declare flags: number;
  /** @internal */
  declare counter: VersionCounter;
  /** @internal Null until autograd has something to say of this tensor. */
  declare history: History | null;
  /** @internal The tensors that hold the elements, where this one only stands for them. */
  declare parts?: readonly Tensor[];

  /** An empty tensor of the default dtype with the given sizes. */
  constructor(...sizes: number[]);
  /** A tensor of the default dtype with the given data. */
  constructor(data: Exclude<TensorData, number>);
  /** @internal */
  constructor(storage: Storage, dtype: DType, sizes: Shape, strides: Shape, offset: number);
  constructor(storage?: unknown, dtype?: unknown, sizes?: unknown, strides?: unknown, offset?: unknown) {
    if (!(storage instanceof Storage)) return constructForUser([...arguments]);
    this.storage = storage;
    this.dtype = dtype as DType;
    this.sizes = sizes as Shape;
    this.strides = strides as Shape;
    this.offset = offset as number;
    this.flags = storage.sparse ? Flag.sparse : storage.isMeta ? Flag.meta : 0;
    this.counter = storage;
    this.history = null;
    this.dtype.encoding?.prepare();
  }

  /** The size of each dimension. */
  get shape(): readonly number[] {
    return Object.freeze(forUser(this.sizes));
  }

  /** The number of dimensions. */
  get ndim(): number {
    return this.sizes.length;
  }

  /** The number of dimensions. */
  dim(): number {
    return this.sizes.length;
  }

  /** The number of elements. */
  numel(): number {
    return numelOf(this.sizes);
  }

  /** The size of every dimension, or of one. */
  size(): number[];
  size(dim: number | { dim: number }): number;
  size(dim?: number | { dim: number }): number | number[] {
    return allOrOne(this.sizes, dim);
  }

  /** The step in storage along every dimension, or along one. */
  stride(): number[];
  stride(dim: number | { dim: number }): number;
  stride(dim?: number | { dim: number }): number | number[] {
    return allOrOne(this.strides, dim);
  }

  /** The position of the first element in the storage. */
  storage_offset(): number {
    return this.offset;
  }
}

let constructForUser: (args: readonly unknown[]) => Tensor;

/** Says what `new Tensor(…)` does with sizes or data, which takes ops that this file cannot import. */
export function installConstructor(construct: typeof constructForUser): void {
  constructForUser = construct;
}

/** What a tensor can be made from: a number, nested arrays, a typed array or a tensor. */
export type TensorData = ScalarLike | Tensor | ArrayBufferView | readonly TensorData[];

const FROM_THE_END = {
  get(): never {
    throw new IndexError('a JavaScript array has no negative indices', 'write x.size(-1) or x.shape.at(-1)');
  },
};

/** A copy on which Python's usual `[-1]`, `[-2]` and `[-3]` throw. They would be undefined. */
function forUser(values: Shape): number[] {
  const copy = values.slice();
  for (const index of ['-1', '-2', '-3']) Object.defineProperty(copy, index, FROM_THE_END);
  return copy;
}

function allOrOne(values: Shape, which?: number | { dim: number }): number | number[] {
  if (which === undefined || which === null) return forUser(values);
  const dim = typeof which === 'object' ? which.dim : which;
  checkType(Number.isInteger(dim), () => `argument 'dim' must be int, not ${typeof dim}`);
  return values[wrapDim(dim, values.length, false)];
}

/** A tensor on a storage of its own, whose elements are zero until written. */
export function newTensor(sizes: Shape, dtype: DType, strides: Shape = contiguousStrides(sizes)): Tensor {
  const span = spanOf(sizes, strides);
  if (!(span < 2 ** 53 / 16)) check(false, `Storage size calculation overflowed with sizes=${formatShape(sizes)}`);
  return new Tensor(new Storage(dtype, span), dtype, sizes, strides, 0);
}

/** Another view of a tensor's memory. Autograd knows nothing of it unless an op returns it. */
export function viewOf(base: Tensor, sizes: Shape, strides: Shape, offset = base.offset, dtype = base.dtype): Tensor {
  const view = new Tensor(base.storage, dtype, sizes, strides, offset);
  view.counter = base.counter;
  view.flags |= base.flags & (Flag.conjugate | Flag.negative);
  return view;
}

/** A view with the dimensions in the given order. */
export function permuted(tensor: Tensor, order: Shape): Tensor {
  return viewOf(
    tensor,
    order.map((dim) => tensor.sizes[dim]),
    order.map((dim) => tensor.strides[dim]),
  );
}

/** The same elements, with no history. */
export function aliasOf(tensor: Tensor): Tensor {
  return viewOf(tensor, tensor.sizes, tensor.strides);
}

/** Adds methods and accessors to `Tensor`, for the few members that are not ops. Merge their types in beside the call. */
export function extendTensor(members: object & ThisType<Tensor>): void {
  for (const key of Reflect.ownKeys(members)) {
    Object.defineProperty(Tensor.prototype, key, {
      ...Object.getOwnPropertyDescriptor(members, key),
      enumerable: false,
    });
  }
}

export const isTensor = (value: unknown): value is Tensor => value instanceof Tensor;
