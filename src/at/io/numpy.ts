import { type DType, type Shape, Storage, Tensor, contiguousStrides, numelOf, uint8 } from '../core/index.js';
import { bytesOf, dataViewOf, decodeText } from './bytes.js';
import { type ElementType, elementTypeOf } from './numpy-types.js';
import { LIMITS, checkIntact, checkLimit, truncated } from './refusal.js';
import {
  type Contents,
  type Decoding,
  ForeignDType,
  type Readable,
  blankTensor,
  checkReadable,
  checkedSizes,
  decodedType,
  normalize,
  unreadOf,
} from './tensors.js';
import type { ZipArchive } from './zip.js';

interface Description {
  /** Byte order, kind and width, such as `<f4`. */
  readonly type: string;
  readonly sizes: unknown;
  readonly isFortran: boolean;
}

const MISMATCH = 'the data of a NumPy array does not match its shape';

const stridesOf = (sizes: Shape, isFortran: boolean): Shape =>
  isFortran ? contiguousStrides(sizes.toReversed()).reverse() : contiguousStrides(sizes);

/** Elements that no tensor can hold, as arrays within arrays. */
export function nested(items: readonly unknown[], sizes: Shape, isFortran: boolean): unknown {
  checkIntact(items.length === numelOf(sizes), MISMATCH);
  if (items.length === 0) return [];
  checkLimit(
    (items.length / (sizes.at(-1) ?? 1)) * sizes.length,
    LIMITS.pickleContainers,
    'rows of strings or objects',
  );
  const strides = stridesOf(sizes, isFortran);
  const from = (dim: number, start: number): unknown =>
    dim === sizes.length
      ? items[start]
      : Array.from({ length: sizes[dim] }, (_, i) => from(dim + 1, start + i * strides[dim]));
  return from(0, 0);
}

/** Each is padded with zeros to the type's width. */
function stringsIn(bytes: Uint8Array, count: number, { dtype, width, isBigEndian }: ElementType): unknown[] {
  checkIntact(bytes.length === count * width && (width > 0 || count <= 1), MISMATCH);
  checkLimit(count, LIMITS.pickleContainers, 'strings in a NumPy array');
  const view = dataViewOf(bytes);
  return Array.from({ length: count }, (_, i) => {
    const item = bytes.subarray(i * width, (i + 1) * width);
    const length = item.findLastIndex(Boolean) + 1;
    if (dtype === 'bytes') return item.slice(0, length);
    let text = '';
    for (let at = 0; at < length; at += 4) {
      const code = view.getUint32(i * width + at, !isBigEndian);
      checkIntact(code <= 0x10ffff, 'a NumPy string is not Unicode');
      text += String.fromCodePoint(code);
    }
    return text;
  });
}

/** Spreads the little-endian numbers in the first half of `bytes` over the whole, each followed by as many zeros. */
function widen(bytes: Uint8Array, width: number): void {
  for (let i = bytes.length - 1; i >= 0; i--) {
    const part = i % (2 * width);
    bytes[i] = part < width ? bytes[(i - part) / 2 + part] : 0;
  }
}

/** Turns a file's bytes, at the start of a tensor's memory, into its elements. */
function finish({ storage, dtype }: Tensor, { width, isBigEndian }: ElementType): void {
  const bytes = bytesOf(storage.write(dtype));
  normalize(bytes.subarray(0, storage.length * width), dtype, isBigEndian ? width / (dtype.is_complex ? 2 : 1) : 1);
  if (width < dtype.itemsize) widen(bytes, width);
}

/** An array that lies inside a pickle. */
export function arrayFromBytes({ type, sizes: given, isFortran }: Description, data: () => Uint8Array): unknown {
  const [element, sizes] = [elementTypeOf(type), checkedSizes(given, 'a NumPy array')];
  const { dtype, width } = element;
  if (typeof dtype === 'string') return nested(stringsIn(data(), numelOf(sizes), element), sizes, isFortran);
  const tensor = blankTensor(sizes, checkReadable(dtype, {}), stridesOf(sizes, isFortran));
  const bytes = data();
  checkIntact(bytes.length === numelOf(sizes) * width, MISMATCH);
  bytesOf(tensor.storage.write(dtype)).set(bytes);
  finish(tensor, element);
  return tensor;
}

/** The header is a Python dict with three known keys. It is matched, never evaluated. */
function parseHeader(header: string): Description {
  const field = (key: string, pattern: string): string | undefined =>
    new RegExp(`['"]${key}['"]\\s*:\\s*${pattern}`).exec(header)?.[1];
  const type = field('descr', '(\\[)') ? 'structured array' : field('descr', `['"]([^'"]*)['"]`);
  const order = field('fortran_order', '(True|False)');
  const shape = field('shape', '\\(([\\d\\s,L]*)\\)');
  checkIntact(type && order && shape !== undefined, 'its NumPy header is malformed');
  return { type, sizes: (shape.match(/\d+/g) ?? []).map(Number), isFortran: order === 'True' };
}

function checkReaches({ size }: Readable, end: number): void {
  if (end > size) throw truncated(`a NumPy array needs ${end} bytes and has ${size}`);
}

async function readHeader(file: Readable): Promise<Description & { readonly end: number }> {
  checkReaches(file, 12);
  const head = await file.head(12);
  checkIntact(String.fromCharCode(...head).startsWith('\x93NUMPY'), 'an array lacks its NumPy header');
  const view = dataViewOf(head);
  const [start, length] = head[6] === 1 ? [10, view.getUint16(8, true)] : [12, view.getUint32(8, true)];
  checkLimit(length, LIMITS.numpyHeader, 'bytes in a NumPy header');
  const end = start + length;
  checkReaches(file, end);
  return { ...parseHeader(decodeText((await file.head(end)).subarray(start))), end };
}

export async function readNpy(file: Readable, decoding: Decoding): Promise<Contents> {
  const { end: offset, ...description } = await readHeader(file);
  const [element, sizes] = [elementTypeOf(description.type), checkedSizes(description.sizes, 'a NumPy array')];
  const { dtype, width, isBigEndian } = element;
  const [strides, nbytes] = [stridesOf(sizes, description.isFortran), numelOf(sizes) * width];
  const listed = (as: DType): Contents => ({
    value: new Tensor(new Storage(uint8, file.size - offset), as, sizes, strides, 0),
    unread: new Map(),
  });
  if (dtype instanceof ForeignDType) return listed(checkReadable(dtype, decoding));
  checkReaches(file, offset + nbytes);

  if (typeof dtype === 'string') {
    if (decoding.headersOnly) return listed(new ForeignDType(description.type));
    const bytes = await file.head(offset + nbytes);
    return { value: arrayFromBytes(description, () => bytes.subarray(offset)), unread: new Map() };
  }
  const value = blankTensor(sizes, decodedType(dtype, decoding), strides);
  if (width === dtype.itemsize) {
    return { value, unread: unreadOf([[value.storage, { from: file, offset, dtype, isBigEndian }]]) };
  }
  const readWidened = async (): Promise<void> => {
    await file.readInto(bytesOf(value.storage.write(dtype)).subarray(0, nbytes), offset);
    finish(value, element);
  };
  return { value, unread: new Map([[value.storage, readWidened]]) };
}

/** macOS puts a file of its own beside each that it zips, with the same ending. */
export const isArrayEntry = (name: string): boolean => name.endsWith('.npy') && !name.startsWith('__MACOSX/');

/** As in NumPy, an entry that is no array gives its bytes. */
export async function readNpz(archive: ZipArchive, decoding: Decoding): Promise<Contents> {
  const values: [string, unknown][] = [];
  const unread: Contents['unread'] = new Map();
  for (const [name, entry] of archive) {
    if (isArrayEntry(name)) {
      const array = await readNpy(entry, decoding);
      values.push([name.slice(0, -'.npy'.length), array.value]);
      for (const [storage, read] of array.unread) unread.set(storage, read);
    } else if (!decoding.headersOnly) values.push([name, await entry.head(entry.size)]);
  }
  return { value: Object.fromEntries(values), unread };
}
