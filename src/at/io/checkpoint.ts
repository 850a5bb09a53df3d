// Reads the two formats of torch.save. Both hold a pickle whose tensors name their storages, which lie outside it.
import { DType, Storage } from '../core/index.js';
import { dataViewOf, decodeText, readUint64 } from './bytes.js';
import { LIMITS, checkIntact, checkLimit, isCount, quote } from './refusal.js';
import type { ByteSource } from './source.js';
import {
  type Contents,
  type Decoding,
  type Stored,
  type UnfinishedSparse,
  checkReadable,
  checkedView,
  decodedType,
  fillStorage,
  unreadOf,
} from './tensors.js';
import { OutOfBytes, Unpickler } from './pickle/read.js';
import { withSparse } from './pickle/sparse-builders.js';
import type { ZipArchive } from './zip.js';

/** Each storage by its key, with the dtype in which the file holds it. */
type Storages = Map<string, { readonly storage: Storage; readonly dtype: DType }>;

/** Notes a storage that a pickle names, and returns it as a vector. The device that it was on does not matter here. */
function findStorage(storages: Storages, id: unknown, decoding: Decoding): unknown {
  const [tag, dtype, key, , length, stretch] = Array.isArray(id) ? (id as unknown[]) : [];
  // The old format names a module's class so, with its source code.
  if (tag === 'module' && decoding.allow_unknown_classes) return dtype;
  checkIntact(
    tag === 'storage' && dtype instanceof DType && typeof key === 'string' && isCount(length),
    'its pickle has a malformed reference to a storage',
  );
  const decoded = decodedType(checkReadable(dtype, decoding), decoding);
  const known = storages.get(key) ?? { storage: new Storage(decoded, length), dtype };
  storages.set(key, known);
  const { storage } = known;
  checkIntact(
    storage.length === length && (known.dtype === dtype || length === 0),
    () => `its pickle describes the storage ${quote(key)} in two ways`,
  );
  const [, offset, size] = Array.isArray(stretch) ? (stretch as unknown[]) : [key, 0, length];
  return checkedView(known.dtype === dtype ? storage : new Storage(decoded, 0), decoded, {
    sizes: [size],
    strides: [1],
    offset,
  });
}

export function unpickle(bytes: Uint8Array, decoding: Decoding): { value: unknown; storages: Storages } {
  const storages: Storages = new Map();
  return { value: new Unpickler(bytes, (id) => findStorage(storages, id, decoding), decoding).load(), storages };
}

export async function readCheckpoint(archive: ZipArchive, decoding: Decoding): Promise<Contents> {
  const pickle = await archive.get('data.pkl')?.read(LIMITS.pickleBytes);
  checkIntact(pickle, 'it lacks data.pkl');
  const orderBytes = await archive.get('byteorder')?.head(16);
  const order = orderBytes ? decodeText(orderBytes) : 'little';
  checkIntact(order === 'little' || order === 'big', 'it has an unknown byte order');

  const unfinished: UnfinishedSparse[] = [];
  const { value, storages } = unpickle(pickle, { ...decoding, unfinished });
  const places = [...storages].map(([key, { storage, dtype }]): [Storage, Stored] => {
    const [entry, nbytes] = [archive.get(`data/${key}`), storage.length * dtype.itemsize];
    checkIntact(entry, () => `it lacks the storage ${quote(key)}`);
    checkIntact(entry.size >= nbytes, () => `the storage ${quote(key)} has ${entry.size} of its ${nbytes} bytes`);
    return [storage, { from: entry, dtype, isBigEndian: order === 'big' }];
  });
  return { value, unread: withSparse(unreadOf(places), unfinished) };
}

const LEGACY_VERSION = 1001;

/** The file starts with five pickles whose length nothing states, so ever longer starts of it are tried. */
async function readLegacyPickles(
  source: ByteSource,
  decoding: Decoding,
): Promise<{ values: unknown[]; storages: Storages; unfinished: UnfinishedSparse[]; end: number }> {
  for (let length = 2 ** 18; ; ) {
    const storages: Storages = new Map();
    const unfinished: UnfinishedSparse[] = [];
    const unpickler = new Unpickler(await source.head(length), (id) => findStorage(storages, id, decoding), {
      ...decoding,
      unfinished,
    });
    try {
      return {
        values: Array.from({ length: 5 }, () => unpickler.load()),
        storages,
        unfinished,
        end: unpickler.position,
      };
    } catch (error) {
      if (!(error instanceof OutOfBytes)) throw error;
      source.checkReaches(error.needed);
      checkLimit(error.needed, LIMITS.pickleBytes, 'bytes in a pickle');
      length = Math.min(4 * error.needed, LIMITS.pickleBytes);
    }
  }
}

export async function readLegacyCheckpoint(source: ByteSource, decoding: Decoding): Promise<Contents> {
  const { values, storages, unfinished, end } = await readLegacyPickles(source, decoding);
  const [, version, , value, keys] = values;
  checkIntact(version === LEGACY_VERSION, 'it has an unknown version');
  const mismatch = 'its list of storages does not match its tensors';
  checkIntact(Array.isArray(keys) && keys.length === storages.size && new Set(keys).size === keys.length, mismatch);

  // Each storage is its length in eight bytes, then its elements.
  let position = end;
  const unread: Contents['unread'] = new Map();
  for (const key of keys) {
    const known = storages.get(key);
    checkIntact(known, mismatch);
    const [{ storage, dtype }, start] = [known, position];
    unread.set(storage, async () => {
      checkIntact(readUint64(dataViewOf(await source.read(start, 8)), 0) === storage.length, mismatch);
      await fillStorage(storage, { from: source, offset: start + 8, dtype });
    });
    position += 8 + storage.length * dtype.itemsize;
  }
  source.checkReaches(position);
  return { value, unread: withSparse(unread, unfinished) };
}
