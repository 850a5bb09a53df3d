/** Checkpoints without a promise, for translated code that cannot wait, such as a constructor. Only the usual form opens. */
import { unzipSync } from 'fflate/browser';
import { RuntimeError } from '../core/index.js';
import { bytesOf, concatenate, decodeText } from './bytes.js';
import { unpickle } from './checkpoint.js';
import { pickle } from './pickle/write.js';
import { archiveOf } from './save.js';
import { type Decoding, type UnfinishedSparse, normalize } from './tensors.js';

export function checkpointOf(value: unknown): Uint8Array {
  const pickled = pickle(value);
  // A file that would not load again must not replace one that does.
  unpickle(pickled.bytes, {});
  const arrays = pickled.storages.map(([storage]) => storage.read(storage.dtype));
  return concatenate(archiveOf(pickled, arrays));
}

function refuse(): never {
  throw new RuntimeError(
    'load(): this file is damaged, or has a form that needs `await at.load`',
    'load it outside constructors, special methods and callbacks, and pass the result in',
  );
}

function entriesIn(file: Uint8Array): Map<string, Uint8Array> {
  let total = 0;
  try {
    // PyTorch compresses nothing, so the entries cannot outgrow the file.
    const entries = unzipSync(file, {
      filter: ({ compression, size }) => compression === 0 && (total += size) <= file.length,
    });
    return new Map(Object.entries(entries).map(([name, bytes]) => [name.slice(name.indexOf('/') + 1), bytes]));
  } catch {
    return refuse();
  }
}

export function valueIn(file: Uint8Array, decoding: Decoding): unknown {
  const entries = entriesIn(file);
  const unfinished: UnfinishedSparse[] = [];
  const { value, storages } = unpickle(entries.get('data.pkl') ?? refuse(), { ...decoding, unfinished });
  const order = entries.get('byteorder');
  if (unfinished.length > 0 || (order && decodeText(order) !== 'little')) refuse();
  for (const [key, { storage, dtype }] of storages) {
    const stored = entries.get(`data/${key}`) ?? refuse();
    if (stored.length < storage.nbytes) refuse();
    const elements = storage.write(dtype);
    bytesOf(elements).set(stored.subarray(0, storage.nbytes));
    normalize(elements, dtype, 1);
  }
  return value;
}
