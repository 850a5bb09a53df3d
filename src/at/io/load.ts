import {
  type DType,
  Device,
  type DeviceLike,
  Tensor,
  checkType,
  checkValue,
  device,
  isPlainObject,
  settle,
  typeName,
} from '../core/index.js';
import { binderOf } from '../dispatch/python-signature.js';
import type { StateDict } from '../nn/state.js';
import { type FileSource, READ_PARAMETERS, placeOf, readOptionsOf } from './places.js';
import { Refusal } from './refusal.js';
import { readSafetensors, startsLikeSafetensors } from './safetensors.js';
import { type ByteSource, type Place, type ReadOptions, withSource } from './source.js';
import { type Contents, type Decoding, isConvertible } from './tensors.js';

type MapLocation = DeviceLike | Readonly<Record<string, string>> | ((...args: never[]) => unknown) | null;
type MapTensor = (name: string, tensor: Tensor) => unknown;

export interface LoadOptions extends ReadOptions {
  /** Accepted, and moves nothing: a tensor saved on any device loads. */
  map_location?: MapLocation;
  /** Accepted. Whatever its value, loading runs no code. */
  weights_only?: boolean | null;
  /** Accepted. Elements are always read straight into their tensors. */
  mmap?: boolean | null;
  /** Converts floating-point tensors as they are read, so that the file's own dtype takes no memory. */
  dtype?: DType | null;
  /** Replaces each tensor of a state dict as soon as it is read, so that they need not all be in memory at once. */
  map?: MapTensor | null;
  /** Gives a `PythonObject`, which is only data, for each object of a class that would otherwise be refused. */
  allow_unknown_classes?: boolean | null;
  /** Gives Python's `1.0` as `Scalar.float(1)`, so that it stays a float. */
  mark_floats?: boolean | null;
}

/** Reads the tensors' elements. Nothing here keeps a tensor that `map` has replaced. */
async function fill({ value, unread }: Contents, map?: MapTensor | null): Promise<void> {
  if (map) {
    const isStateDict = isPlainObject(value) && Object.values(value).every((item) => item instanceof Tensor);
    if (!isStateDict) throw new Refusal("the option 'map' needs a state dict, and it holds more than tensors by name.");
    for (const name of Object.keys(value)) {
      const tensor = value[name] as Tensor;
      await unread.get(tensor.storage)?.();
      unread.delete(tensor.storage);
      value[name] = await map(name, tensor);
    }
  }
  if (!map && isPlainObject(value)) for (const item of Object.values(value)) if (item instanceof Tensor) settle(item);
  for (const read of unread.values()) await read();
}

export interface Reading extends ReadOptions, Decoding {
  readonly map?: MapTensor | null;
}

/** Reads the file that `source` has open. Given its place, it may be an index, whose shards are then read. */
export async function readContents(
  source: ByteSource,
  reading: Reading,
  place?: Place,
): Promise<Omit<Contents, 'unread'>> {
  let contents: Contents;
  if (startsLikeSafetensors(await source.head(512))) contents = await readSafetensors(source, reading);
  else {
    const { identify, readShards, readStructure } = await import('./readers.js');
    const file = await identify(source);
    if (file.format === 'shard-index' && place) {
      const readShard = async (shard: ByteSource): Promise<unknown> => (await readContents(shard, reading)).value;
      return { value: await readShards(place, source, (shard) => withSource(shard, reading, readShard)) };
    }
    contents = await readStructure(source, file, reading);
  }
  if (!reading.headersOnly) await fill(contents, reading.map);
  return contents;
}

function checkMapLocation(location: unknown): void {
  if (typeof location === 'string' || typeof location === 'number') return void device(location);
  checkType(
    location === null || location instanceof Device || typeof location === 'function' || isPlainObject(location),
    () => `load(): argument 'map_location' must be a device, a dict or a function, not ${typeName(location)}`,
  );
}

/** The keywords that we add to PyTorch's. */
export const LOAD_PARAMETERS = `ScalarType? dtype=None, Callable? map=None, bool? allow_unknown_classes=None,
  bool? mark_floats=None, ${READ_PARAMETERS}`;

/** `load`, once its arguments are bound. */
export function loadFrom(place: Place, bound: Record<string, unknown>): Promise<unknown> {
  const { map_location, dtype, map, allow_unknown_classes, mark_floats } = bound as LoadOptions;
  checkMapLocation(map_location);
  checkValue(
    !dtype || isConvertible(dtype),
    `load(): dtype must be float16, bfloat16, float32 or float64, not ${dtype}`,
  );
  const reading: Reading = { ...readOptionsOf(bound), dtype, map, allow_unknown_classes, mark_floats };
  return withSource(place, reading, async (source) => (await readContents(source, reading, place)).value);
}

const bindOptions = binderOf(
  'load',
  `Any? map_location=None, *, bool? weights_only=None, bool? mmap=None, ${LOAD_PARAMETERS}`,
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
  return loadFrom(placeOf(f), bindOptions(values));
}
