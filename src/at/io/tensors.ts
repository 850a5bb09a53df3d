import {
  Category,
  DType,
  type DTypeName,
  type ElementArray,
  type Shape,
  Storage,
  Tensor,
  bool,
  contiguousStrides,
  newTensor,
  onHost,
  prims,
  spanOf,
  viewOf,
} from '../core/index.js';
import { chunksOf } from './bytes.js';
import { LIMITS, Refusal, checkIntact, checkLimit, isCount, quote } from './refusal.js';

/** A file's structure, whose tensors have no memory until their elements are read. */
export interface Contents {
  readonly value: unknown;
  /** The strings in a safetensors header. */
  readonly metadata?: Record<string, string>;
  /** How to read each storage, in the file's order. */
  readonly unread: Map<Storage, () => Promise<void>>;
}

/** A sparse tensor that waits for the elements of its parts. */
export interface UnfinishedSparse {
  readonly storage: Storage;
  readonly parts: readonly Tensor[];
  finish(): void;
}

/** How the user wants a file's data. */
export interface Decoding {
  /** What floating-point tensors become. */
  readonly dtype?: DType | null;
  /** Objects of unknown classes become `PythonObject`s. */
  readonly allow_unknown_classes?: boolean | null;
  readonly mark_floats?: boolean | null;
  /** Tensors get only their dtypes and shapes, and take no memory. */
  readonly headersOnly?: boolean;
  /** Collects a pickle's sparse tensors. */
  readonly unfinished?: UnfinishedSparse[];
}

export const isConvertible = (dtype: DType): boolean => dtype.is_floating_point && dtype.itemsize > 1;

/** The dtype in memory of elements that a file holds as `stored`. */
export const decodedType = (stored: DType, { dtype }: Decoding): DType =>
  dtype && isConvertible(stored) ? dtype : stored;

/** A file or an entry of an archive. */
export interface Readable {
  readonly size: number;
  /** Whether reading any part costs as much as reading all that lies before it. */
  readonly isCompressed?: boolean;
  head(length: number): Promise<Uint8Array>;
  readInto(target: ArrayBufferView, offset: number): Promise<void>;
}

/** A dtype that a file names and we lack. Its tensors can be listed, but not loaded. */
export class ForeignDType extends DType {
  constructor(name: string) {
    const bits = Number(/\d+/.exec(name));
    const ArrayType = bits >= 64 ? Float64Array : bits >= 32 ? Float32Array : bits >= 16 ? Uint16Array : Uint8Array;
    super(name as DTypeName, /float|complex/.test(name) ? Category.floating : Category.integer, ArrayType, name, name);
  }
}

export class UnsupportedDType extends Refusal {}

export function checkReadable(dtype: DType, { headersOnly }: Decoding): DType {
  if (headersOnly || !(dtype instanceof ForeignDType)) return dtype;
  throw new UnsupportedDType(
    `it holds data of type ${quote(dtype.name)}, which is not supported. Convert it in Python first.`,
  );
}

/** Sizes from a file. `what` names their tensor. */
export function checkedSizes(sizes: unknown, what: string): Shape {
  if (Array.isArray(sizes)) checkLimit(sizes.length, LIMITS.rank, 'dimensions');
  checkIntact(
    Array.isArray(sizes) && sizes.every(isCount) && isCount(sizes.reduce((count, size) => count * (size || 1), 1)),
    () => `${what} has impossible sizes`,
  );
  return [...sizes];
}

/** A view that a file describes, once it is known to lie inside its storage. */
export function checkedView(
  storage: Storage,
  dtype: DType,
  geometry: { sizes: unknown; strides: unknown; offset: unknown },
  what = 'a tensor',
): Tensor {
  const { strides, offset } = geometry;
  const sizes = checkedSizes(geometry.sizes, what);
  checkIntact(
    Array.isArray(strides) && strides.length === sizes.length && strides.every(isCount) && isCount(offset),
    () => `${what} has impossible strides or an impossible offset`,
  );
  const span = spanOf(sizes, strides);
  checkIntact(
    span === 0 || (offset + span) * dtype.itemsize <= storage.nbytes,
    () => `${what} reaches past the ${storage.nbytes} bytes of its storage`,
  );
  return new Tensor(storage, dtype, sizes, [...strides], offset);
}

/** A dense tensor that has no memory yet. */
export function blankTensor(sizes: Shape, dtype: DType, strides: Shape = contiguousStrides(sizes)): Tensor {
  return new Tensor(new Storage(dtype, spanOf(sizes, strides)), dtype, sizes, strides, 0);
}

/** Turns a file's elements into what kernels expect. Each run of `swapWidth` bytes is reversed. */
export function normalize(elements: ArrayBufferView, dtype: DType, swapWidth: number): void {
  if (dtype !== bool && swapWidth === 1) return;
  for (const bytes of chunksOf(elements, 0, elements.byteLength)) {
    if (dtype === bool) for (let i = 0; i < bytes.length; i++) bytes[i] = Math.min(bytes[i], 1);
    for (let start = 0; swapWidth > 1 && start < bytes.length; start += swapWidth) {
      for (let low = start, high = start + swapWidth - 1; low < high; low++, high--) {
        const byte = bytes[low];
        bytes[low] = bytes[high];
        bytes[high] = byte;
      }
    }
  }
}

/** Where and how a file holds a storage's elements. */
export interface Stored {
  readonly from: Readable;
  readonly offset?: number;
  /** By default the storage's own. */
  readonly dtype?: DType;
  readonly isBigEndian?: boolean;
}

const CONVERTED_AT_ONCE = 2 ** 18;

/** Reads a storage's elements straight into its memory, or converts them a piece at a time. */
export async function fillStorage(storage: Storage, stored: Stored): Promise<void> {
  const { from, offset = 0, dtype = storage.dtype, isBigEndian } = stored;
  const read = async (elements: ElementArray, start: number): Promise<void> => {
    await from.readInto(elements, offset + start * dtype.itemsize);
    normalize(elements, dtype, isBigEndian ? dtype.ArrayType.BYTES_PER_ELEMENT : 1);
  };
  if (dtype === storage.dtype) return read(storage.write(dtype), 0);

  const { length } = storage;
  const step = from.isCompressed ? length : Math.min(length, CONVERTED_AT_ONCE);
  const piece = newTensor([step], dtype);
  for (let start = 0; start < length; start += step) {
    const count = Math.min(step, length - start);
    await read(piece.storage.write(dtype).subarray(0, count), start);
    const target = new Tensor(storage, storage.dtype, [count], [1], start);
    onHost('a file is read on the host', () => prims.copy(target, viewOf(piece, [count], [1])));
  }
}

export const unreadOf = (places: readonly (readonly [Storage, Stored])[]): Contents['unread'] =>
  new Map(places.map(([storage, stored]) => [storage, () => fillStorage(storage, stored)]));

/** A storage's present elements. Nothing is copied now: a later write to the storage goes to a copy. */
export async function snapshot(storage: Storage): Promise<ElementArray> {
  storage.checkAlive();
  return storage.isOnHost || storage.device === null ? storage.share() : storage.device.fetch();
}
