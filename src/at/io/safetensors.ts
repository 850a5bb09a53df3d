import {
  type DType,
  type DTypeName,
  Storage,
  Tensor,
  contiguousStrides,
  numelOf,
  uint8,
  TypeError,
  checkValue,
  isPlainObject,
  packed,
  typeName,
} from '../core/index.js';
import { FILE_DTYPES } from '../core/encoded/dtypes.js';
import { scope } from '../memory/index.js';
import { type Chunks, chunksOf, dataViewOf, encodeText, littleEndian, parseJson, readUint64 } from './bytes.js';
import { LIMITS, checkIntact, checkLimit, isCount, quote } from './refusal.js';
import { savingHint } from './saving-hint.js';
import type { ByteSource } from './source.js';
import {
  type Contents,
  type Decoding,
  blankTensor,
  checkedSizes,
  decodedType,
  snapshot,
  unreadOf,
  ForeignDType,
  checkReadable,
} from './tensors.js';

const CODES: Partial<Record<DTypeName, string>> = {
  bool: 'BOOL',
  uint8: 'U8',
  int8: 'I8',
  int16: 'I16',
  int32: 'I32',
  int64: 'I64',
  float16: 'F16',
  bfloat16: 'BF16',
  float32: 'F32',
  float64: 'F64',
  complex64: 'C64',
  float8_e4m3fn: 'F8_E4M3',
  float8_e5m2: 'F8_E5M2',
  uint16: 'U16',
  uint32: 'U32',
  uint64: 'U64',
};

const dtypeCoded = (code: string): DType =>
  FILE_DTYPES.find((one) => CODES[one.name] === code) ?? new ForeignDType(code);

/** Its first eight bytes are a length, which may look like any short signature. No real header reaches 4 GB. */
export const startsLikeSafetensors = (head: Uint8Array): boolean =>
  /^.{4}\0{4}\s*\{/s.test(String.fromCharCode(...head));

interface Placed {
  readonly name: string;
  readonly tensor: Tensor;
  readonly dtype: DType;
  readonly start: number;
  readonly end: number;
}

function place(name: string, description: unknown, decoding: Decoding): Placed {
  const what = `the tensor ${quote(name)}`;
  checkIntact(isPlainObject(description) && typeof description.dtype === 'string', () => `${what} has no dtype`);
  const dtype = checkReadable(dtypeCoded(description.dtype), decoding);
  const sizes = checkedSizes(description.shape, what);
  // Some pack several elements in a byte.
  const isForeign = dtype instanceof ForeignDType;
  const [start, end]: unknown[] = Array.isArray(description.data_offsets) ? description.data_offsets : [];
  checkIntact(
    isCount(start) && isCount(end) && (isForeign ? end >= start : end - start === numelOf(sizes) * dtype.itemsize),
    () => `the offsets of ${what} do not match its shape`,
  );
  const tensor = isForeign
    ? new Tensor(new Storage(uint8, end - start), dtype, sizes, contiguousStrides(sizes), 0)
    : blankTensor(sizes, decodedType(dtype, decoding));
  return { name, tensor, dtype, start, end };
}

export const isMetadata = (value: unknown): value is Record<string, string> =>
  isPlainObject(value) && Object.values(value).every((text) => typeof text === 'string');

export async function readSafetensors(source: ByteSource, decoding: Decoding): Promise<Contents> {
  const headerSize = readUint64(dataViewOf(await source.read(0, 8)), 0);
  checkLimit(headerSize, LIMITS.header, 'bytes in a header');
  const header = parseJson(await source.read(8, headerSize), 'its header');
  checkIntact(isPlainObject(header), 'its header is not an object');
  const metadata = header.__metadata__ ?? undefined;
  checkIntact(metadata === undefined || isMetadata(metadata), 'its metadata holds more than strings');
  const placed = Object.entries(header).flatMap(([name, one]) =>
    name === '__metadata__' ? [] : [place(name, one, decoding)],
  );

  const inFileOrder = placed.toSorted((a, b) => a.start - b.start || a.end - b.end);
  let covered = 0;
  for (const { name, start, end } of inFileOrder) {
    checkIntact(start === covered, () => `the tensor ${quote(name)} does not start where the one before it ends`);
    covered = end;
  }
  const dataStart = 8 + headerSize;
  source.checkReaches(dataStart + covered);
  checkIntact(dataStart + covered === source.size, 'it has bytes after its last tensor');
  return {
    value: Object.fromEntries(placed.map(({ name, tensor }) => [name, tensor])),
    metadata,
    unread: unreadOf(
      inFileOrder.map(({ tensor, dtype, start }) => [
        tensor.storage,
        { from: source, offset: dataStart + start, dtype },
      ]),
    ),
  };
}

function tensorsByName(value: unknown): [string, Tensor][] {
  const refuse = (what: string, item: unknown): never => {
    const hint = savingHint(item) ?? 'a .pt file can hold nested data';
    throw new TypeError(`safetensors holds only tensors by name, but ${what} is of type ${typeName(item)}`, hint);
  };
  if (!isPlainObject(value) && !(value instanceof Map)) return refuse('the value', value);
  const entries: [unknown, unknown][] = value instanceof Map ? [...value] : Object.entries(value);
  return entries.map(([name, tensor]) => {
    if (typeof name !== 'string') return refuse('a key', name);
    if (!(tensor instanceof Tensor)) return refuse(`'${name}'`, tensor);
    checkValue(name !== '__metadata__', "safetensors reserves the name '__metadata__'");
    checkValue(CODES[tensor.dtype.name], `safetensors cannot hold '${name}', which is ${tensor.dtype}`);
    return [name, tensor];
  });
}

async function elementsOf(tensor: Tensor): Promise<Chunks> {
  const { storage, offset, dtype } = packed(tensor);
  const length = tensor.numel() * dtype.itemsize;
  return chunksOf(await snapshot(storage), offset * dtype.itemsize, length);
}

/** Each name gets its own copy of the elements, so tied weights are written twice. */
export async function writeSafetensors(value: unknown, metadata: Record<string, string>): Promise<Chunks> {
  const tensors = tensorsByName(value);
  // The widest first, so that each tensor starts at a multiple of its width.
  const inFileOrder = tensors.toSorted(([, a], [, b]) => b.dtype.itemsize - a.dtype.itemsize);
  const fields = new Map<string, unknown>([['__metadata__', metadata], ...tensors]);
  let end = 0;
  for (const [name, tensor] of inFileOrder) {
    const data_offsets = [end, (end += tensor.numel() * tensor.dtype.itemsize)];
    fields.set(name, { dtype: CODES[tensor.dtype.name], shape: tensor.sizes, data_offsets });
  }
  const header = encodeText(JSON.stringify(Object.fromEntries(fields)));
  const padding = encodeText(' '.repeat(-header.length & 7));
  const elements = await Promise.all(scope(() => inFileOrder.map(([, tensor]) => elementsOf(tensor))));
  return [littleEndian([8, header.length + padding.length]), header, padding, ...elements.flat()];
}
