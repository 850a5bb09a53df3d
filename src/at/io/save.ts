import { type ElementArray, ValueError, checkType, checkValue, typeName } from '../core/index.js';
import { binderOf } from '../dispatch/python-signature.js';
import { type Chunks, chunksOf, concatenate, encodeText } from './bytes.js';
import { nodeFiles, pathOf } from './node.js';
import { pickle } from './pickle/write.js';
import { Refusal } from './refusal.js';
import { replaceFile } from './replace-file.js';
import { isMetadata, writeSafetensors } from './safetensors.js';
import { snapshot } from './tensors.js';
import { writeZip } from './zip-writer.js';

export interface SaveOptions {
  /** By default `'safetensors'` for a path that ends so, and otherwise `'torch'`. */
  format?: 'torch' | 'safetensors' | null;
  /** Strings for a safetensors header. */
  metadata?: Readonly<Record<string, string>> | null;
}

/** A file that passes the limits of loading would be of no use, and would replace one that is. */
async function checkLoadable(bytes: Uint8Array): Promise<void> {
  const { unpickle } = await import('./readers.js');
  try {
    unpickle(bytes, {});
  } catch (error) {
    throw error instanceof Refusal
      ? new ValueError(`save(): the file would not load again, as ${error.message}`)
      : error;
  }
}

async function writeCheckpoint(value: unknown): Promise<Chunks> {
  const pickled = pickle(value);
  const arrays = await Promise.all(pickled.storages.map(([storage]) => snapshot(storage)));
  await checkLoadable(pickled.bytes);
  return archiveOf(pickled, arrays);
}

/** The file of a pickle, given the elements of each of its storages. */
export function archiveOf({ bytes, storages }: ReturnType<typeof pickle>, arrays: readonly ElementArray[]): Chunks {
  return writeZip([
    ['archive/data.pkl', [bytes]],
    ['archive/byteorder', [encodeText('little')]],
    ...arrays.map((array, key): [string, Chunks] => {
      const [, dtype] = storages[key];
      const itemsize = dtype.encoding ? 1 : dtype.itemsize;
      return [`archive/data/${key}`, chunksOf(array, 0, array.byteLength - (array.byteLength % itemsize))];
    }),
    ['archive/version', [encodeText('3\n')]],
  ]);
}

const bindOptions = binderOf('save', '*, str? format=None, Any? metadata=None');

/** Takes hold of the values before it first waits, so that later changes to them do not reach the file. */
function encode(value: unknown, options: unknown[], usualFormat: string, caller: string): Promise<Chunks> {
  const { format: given, metadata } = bindOptions(options, caller);
  const format = given ?? usualFormat;
  if (format === 'safetensors') {
    checkType(metadata === null || isMetadata(metadata), `${caller}(): metadata must be an object of strings`);
    return writeSafetensors(value, metadata ?? { format: 'pt' });
  }
  checkValue(format === 'torch', `${caller}(): format must be 'torch' or 'safetensors', not '${format}'`);
  checkValue(metadata === null, `${caller}(): only the 'safetensors' format has metadata`);
  return writeCheckpoint(value);
}

/**
 * Writes tensors and plain values to a file that `torch.load` opens, or tensors by name to a `.safetensors` file.
 * The file holds the values as they were at the call. A save that fails leaves the old file whole.
 */
export function save(obj: unknown, f: string | URL, options?: SaveOptions): Promise<void>;
export async function save(obj: unknown, f: string | URL, ...options: unknown[]): Promise<void> {
  checkType(typeof f === 'string' || f instanceof URL, `save(): argument 'f' must be a path, not ${typeName(f)}`);
  const usualFormat = /\.safetensors$/i.test(String(f)) ? 'safetensors' : 'torch';
  const chunks = await encode(obj, options, usualFormat, 'save');
  const path = nodeFiles() ? pathOf(f) : String(f);
  await replaceFile(path, 'save', async (handle) => nodeFiles()?.writeFile(handle, chunks));
}

/** The bytes of the file that `save` would write, for a download, an upload or IndexedDB. */
export function serialize(obj: unknown, options?: SaveOptions): Promise<Uint8Array<ArrayBuffer>>;
export async function serialize(obj: unknown, ...options: unknown[]): Promise<Uint8Array<ArrayBuffer>> {
  return concatenate(await encode(obj, options, 'torch', 'serialize'));
}
