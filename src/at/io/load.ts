import { Device, type DeviceLike, checkType, device, isPlainObject } from '../core/index.js';
import { binderOf } from '../dispatch/python-signature.js';
import { typeName } from '../dispatch/signature.js';
import type { StateDict } from '../nn/state.js';
import { readCheckpoint, readLegacyCheckpoint } from './checkpoint.js';
import { type Identified, identify } from './format.js';
import { readNpy, readNpz } from './numpy.js';
import { Refusal } from './refusal.js';
import { readSafetensors } from './safetensors.js';
import { readShards } from './shards.js';
import { type ByteSource, type FileSource, type OnProgress, withSource } from './source.js';
import type { Contents } from './tensors.js';

type MapLocation = DeviceLike | Readonly<Record<string, string>> | ((...args: never[]) => unknown) | null;

export interface LoadOptions {
  /** Accepted, and moves nothing: a tensor saved on any device loads. */
  map_location?: MapLocation;
  /** Accepted. Whatever its value, loading runs no code. */
  weights_only?: boolean | null;
  /** Accepted. Elements are always read straight into their tensors. */
  mmap?: boolean | null;
  /** Called as the bytes of each file arrive. */
  on_progress?: OnProgress | null;
}

function readStructure(source: ByteSource, file: Identified): Promise<Contents> {
  switch (file.format) {
    case 'torch':
      return readCheckpoint(file.archive);
    case 'torch-legacy':
      return readLegacyCheckpoint(source);
    case 'safetensors':
      return readSafetensors(source);
    case 'npy':
      return readNpy(source);
    case 'npz':
      return readNpz(file.archive);
    case 'pt2':
      throw new Refusal('it is an exported program. Open it with at.export.load.');
    case 'shard-index':
      throw new Refusal('it is a shard index, where a shard was expected.');
  }
}

interface Reading {
  /** Without their elements, tensors have only their dtypes and shapes, and take no memory. */
  readonly withElements: boolean;
  readonly onProgress?: OnProgress | null;
}

export async function readContents(
  source: ByteSource,
  file: Identified,
  { withElements, onProgress }: Reading,
): Promise<Omit<Contents, 'fill'>> {
  const readOne = async (one: ByteSource, identified: Identified): Promise<Contents> => {
    const contents = await readStructure(one, identified);
    if (withElements) await contents.fill();
    return contents;
  };
  if (file.format !== 'shard-index') return readOne(source, file);
  const readShard = async (shard: ByteSource): Promise<unknown> => (await readOne(shard, await identify(shard))).value;
  return { value: await readShards(source, (shard) => withSource(shard, readShard, onProgress)) };
}

function checkMapLocation(location: unknown): void {
  if (typeof location === 'string' || typeof location === 'number') return void device(location);
  checkType(
    location === null || location instanceof Device || typeof location === 'function' || isPlainObject(location),
    () => `load(): argument 'map_location' must be a device, a dict or a function, not ${typeName(location)}`,
  );
}

const bindOptions = binderOf(
  'load',
  'Any? map_location=None, *, bool? weights_only=None, bool? mmap=None, Callable? on_progress=None',
);

/**
 * Reads a `torch.save` checkpoint, safetensors, a shard index, `.npy` or `.npz`, told apart by content. It never runs
 * code from the file. `Content` is what you know the file to hold; it is not checked.
 */
export function load<Content = StateDict>(f: FileSource, options?: LoadOptions): Promise<Content>;
export function load<Content = StateDict>(
  f: FileSource,
  map_location: MapLocation,
  options?: Omit<LoadOptions, 'map_location'>,
): Promise<Content>;
export async function load(f: FileSource, ...values: unknown[]): Promise<unknown> {
  const { map_location, on_progress: onProgress } = bindOptions(values) as LoadOptions;
  checkMapLocation(map_location);
  const read = async (source: ByteSource): Promise<unknown> =>
    (await readContents(source, await identify(source), { withElements: true, onProgress })).value;
  return withSource(f, read, onProgress);
}
