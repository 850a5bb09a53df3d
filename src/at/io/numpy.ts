import { DTYPES, type DType, type DTypeName, type Tensor, contiguousStrides, int32, int64 } from '../core/index.js';
import { bytesOf, dataViewOf, decodeText } from './bytes.js';
import { LIMITS, checkIntact, checkLimit, quote, truncated } from './refusal.js';
import {
  type Contents,
  type Decoding,
  type Readable,
  blankTensor,
  checkedSizes,
  decodedType,
  fillStorage,
  normalize,
  unsupportedDType,
} from './tensors.js';
import type { ZipArchive } from './zip.js';

const CODES: Partial<Record<DTypeName, string>> = {
  bool: 'b1',
  uint8: 'u1',
  int8: 'i1',
  int16: 'i2',
  int32: 'i4',
  int64: 'i8',
  float16: 'f2',
  float32: 'f4',
  float64: 'f8',
  complex64: 'c8',
  complex128: 'c16',
};

/** Unsigned types that we lack, and the signed ones of twice the width that hold all their values. */
const WIDENED: Partial<Record<string, DType>> = { u2: int32, u4: int64 };

interface Description {
  /** Byte order, kind and width, such as `<f4`. */
  readonly type: string;
  readonly sizes: unknown;
  readonly isFortran: boolean;
}

interface BlankArray {
  readonly tensor: Tensor;
  /** The size of its elements in the file. */
  readonly nbytes: number;
  /** Where those bytes go. */
  target(): ArrayBufferView;
  /** Turns them into the tensor's elements. */
  finish(): void;
}

/** Spreads the little-endian numbers in the first half of `bytes` over the whole, each followed by as many zeros. */
function widen(bytes: Uint8Array, width: number): void {
  for (let i = bytes.length - 1; i >= 0; i--) {
    const part = i % (2 * width);
    bytes[i] = part < width ? bytes[(i - part) / 2 + part] : 0;
  }
}

function blankArray({ type, sizes: given, isFortran }: Description): BlankArray {
  const [, order, code] = /^([<>|=]?)(.*)$/s.exec(type) ?? [];
  const wider = Object.hasOwn(WIDENED, code) ? WIDENED[code] : undefined;
  const dtype = wider ?? DTYPES.find(({ name }) => CODES[name] === code);
  if (dtype === undefined) throw unsupportedDType(`${quote(type)}${code[0] === 'O' ? ' (Python objects)' : ''}`);
  const sizes = checkedSizes(given, 'a NumPy array');
  const tensor = blankTensor(sizes, dtype, isFortran ? contiguousStrides(sizes.toReversed()).reverse() : undefined);
  const { storage } = tensor;
  const width = dtype.ArrayType.BYTES_PER_ELEMENT / (wider ? 2 : 1);
  const target = (): ArrayBufferView => {
    const elements = storage.write(dtype);
    return wider ? bytesOf(elements).subarray(0, storage.nbytes / 2) : elements;
  };
  return {
    tensor,
    nbytes: storage.nbytes / (wider ? 2 : 1),
    target,
    finish() {
      normalize(target(), dtype, order === '>' ? width : 1);
      if (wider) widen(bytesOf(storage.write(dtype)), width);
    },
  };
}

/** An array that lies inside a pickle. */
export function arrayFromBytes(description: Description, data: () => Uint8Array): Tensor {
  const { tensor, nbytes, target, finish } = blankArray(description);
  const bytes = data();
  checkIntact(bytes.length === nbytes, 'the data of a NumPy array does not match its shape');
  bytesOf(target()).set(bytes);
  finish();
  return tensor;
}

/** The header is a Python dict with three known keys. It is matched, never evaluated. */
function parseHeader(header: string): Description {
  const field = (key: string, pattern: string): string | undefined =>
    new RegExp(`['"]${key}['"]\\s*:\\s*${pattern}`).exec(header)?.[1];
  if (field('descr', '(\\[)')) throw unsupportedDType('structured array');
  const type = field('descr', `['"]([^'"]*)['"]`);
  const order = field('fortran_order', '(True|False)');
  const shape = field('shape', '\\(([\\d\\s,L]*)\\)');
  checkIntact(type && order && shape !== undefined, 'its NumPy header is malformed');
  return { type, sizes: (shape.match(/\d+/g) ?? []).map(Number), isFortran: order === 'True' };
}

export async function readNpy(file: Readable, decoding: Decoding): Promise<Contents> {
  const checkReaches = (end: number): void => {
    if (end > file.size) throw truncated(`a NumPy array needs ${end} bytes and has ${file.size}`);
  };
  checkReaches(12);
  const head = await file.head(12);
  checkIntact(String.fromCharCode(...head).startsWith('\x93NUMPY'), 'an array lacks its NumPy header');
  const view = dataViewOf(head);
  const [headerStart, headerSize] = head[6] === 1 ? [10, view.getUint16(8, true)] : [12, view.getUint32(8, true)];
  checkLimit(headerSize, LIMITS.numpyHeader, 'bytes in a NumPy header');
  const dataStart = headerStart + headerSize;
  checkReaches(dataStart);
  const header = decodeText((await file.head(dataStart)).subarray(headerStart));
  const description = parseHeader(header);
  const { tensor, nbytes, target, finish } = blankArray(description);
  checkReaches(dataStart + nbytes);
  const { sizes, strides, dtype } = tensor;
  const value = blankTensor(sizes, decodedType(dtype, decoding), strides);
  const stored = { from: file, offset: dataStart, dtype, isBigEndian: description.type.startsWith('>') };
  if (value.dtype !== dtype)
    return { value, unread: new Map([[value.storage, () => fillStorage(value.storage, stored)]]) };
  return { value: tensor, unread: new Map([[tensor.storage, () => file.readInto(target(), dataStart).then(finish)]]) };
}

export async function readNpz(archive: ZipArchive, decoding: Decoding): Promise<Contents> {
  const arrays = new Map<string, Contents>();
  for (const [name, entry] of archive) arrays.set(name.slice(0, -'.npy'.length), await readNpy(entry, decoding));
  return {
    value: Object.fromEntries([...arrays].map(([name, { value }]) => [name, value])),
    unread: new Map([...arrays.values()].flatMap(({ unread }) => [...unread])),
  };
}
