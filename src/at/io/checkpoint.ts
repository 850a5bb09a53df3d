// Reads the two formats of torch.save. Both hold a pickle whose tensors name their storages, which lie outside it.
import { DType, Storage, type Tensor } from '../core/index.js';
import { dataViewOf, decodeText, readUint64 } from './bytes.js';
import { LIMITS, checkIntact, checkLimit, isCount, quote } from './refusal.js';
import type { ByteSource } from './source.js';
import { type Contents, checkedView, fillStorage } from './tensors.js';
import { OutOfBytes, Unpickler } from './unpickle.js';
import type { ZipArchive } from './zip.js';

type Storages = Map<string, Storage>;

/** Notes a storage that a pickle names, and returns it as a vector. The device that it was on does not matter here. */
function findStorage(storages: Storages, id: unknown): Tensor {
  const [tag, dtype, key, , length, stretch] = Array.isArray(id) ? (id as unknown[]) : [];
  checkIntact(
    tag === 'storage' && dtype instanceof DType && typeof key === 'string' && isCount(length),
    'its pickle has a malformed reference to a storage',
  );
  const storage = storages.get(key) ?? new Storage(dtype, length);
  storages.set(key, storage);
  checkIntact(
    storage.length === length && (storage.dtype === dtype || length === 0),
    () => `its pickle describes the storage ${quote(key)} in two ways`,
  );
  const [, offset, size] = Array.isArray(stretch) ? (stretch as unknown[]) : [key, 0, length];
  return checkedView(storage.dtype === dtype ? storage : new Storage(dtype, 0), dtype, {
    sizes: [size],
    strides: [1],
    offset,
  });
}

export function unpickle(bytes: Uint8Array): { value: unknown; storages: Storages } {
  const storages: Storages = new Map();
  return { value: new Unpickler(bytes, (id) => findStorage(storages, id)).load(), storages };
}

export async function readCheckpoint(archive: ZipArchive): Promise<Contents> {
  const pickle = await archive.get('data.pkl')?.read(LIMITS.pickleBytes);
  checkIntact(pickle, 'it lacks data.pkl');
  const orderBytes = await archive.get('byteorder')?.head(16);
  const order = orderBytes ? decodeText(orderBytes) : 'little';
  checkIntact(order === 'little' || order === 'big', 'it has an unknown byte order');

  const { value, storages } = unpickle(pickle);
  const stored = [...storages].map(([key, storage]) => {
    const entry = archive.get(`data/${key}`);
    checkIntact(entry, () => `it lacks the storage ${quote(key)}`);
    checkIntact(
      entry.size >= storage.nbytes,
      () => `the storage ${quote(key)} has ${entry.size} of its ${storage.nbytes} bytes`,
    );
    return { storage, entry };
  });
  return {
    value,
    async fill() {
      for (const { storage, entry } of stored) await fillStorage(storage, entry, 0, order === 'big');
    },
  };
}

const LEGACY_VERSION = 1001;

/** The file starts with five pickles whose length nothing states, so ever longer starts of it are tried. */
async function readLegacyPickles(source: ByteSource): Promise<{ values: unknown[]; storages: Storages; end: number }> {
  for (let length = 2 ** 18; ; ) {
    const storages: Storages = new Map();
    const unpickler = new Unpickler(await source.head(length), (id) => findStorage(storages, id));
    try {
      return { values: Array.from({ length: 5 }, () => unpickler.load()), storages, end: unpickler.position };
    } catch (error) {
      if (!(error instanceof OutOfBytes)) throw error;
      source.checkReaches(error.needed);
      checkLimit(error.needed, LIMITS.pickleBytes, 'bytes in a pickle');
      length = Math.min(4 * error.needed, LIMITS.pickleBytes);
    }
  }
}

export async function readLegacyCheckpoint(source: ByteSource): Promise<Contents> {
  const { values, storages, end } = await readLegacyPickles(source);
  const [, version, , value, keys] = values;
  checkIntact(version === LEGACY_VERSION, 'it has an unknown version');
  const mismatch = 'its list of storages does not match its tensors';
  checkIntact(Array.isArray(keys) && keys.length === storages.size && new Set(keys).size === keys.length, mismatch);

  // Each storage is its length in eight bytes, then its elements.
  let position = end;
  const stored = keys.map((key) => {
    const storage = storages.get(key);
    checkIntact(storage, mismatch);
    const start = position;
    position += 8 + storage.nbytes;
    return { storage, start };
  });
  source.checkReaches(position);
  return {
    value,
    async fill() {
      for (const { storage, start } of stored) {
        checkIntact(readUint64(dataViewOf(await source.read(start, 8)), 0) === storage.length, mismatch);
        await fillStorage(storage, source, start + 8);
      }
    },
  };
}
