// Moves whole storages between the host and a tfjs backend.
import * as tf from '@tensorflow/tfjs-core';
import {
  type DType,
  type DeviceBuffer,
  type ElementArray,
  type NumberArray,
  RuntimeError,
  Storage,
  Tensor,
  float32,
  int64,
  isReducedFloat,
  tallies,
} from '../../at/core/index.js';
import { copyAs } from '../host/movement.js';
import { folded } from './axes.js';
import { type Values, read, readSync } from './loss.js';
import { offTape, trust } from './session.js';

/** A tfjs tensor on `values`, which must never change while it lives. */
export function tensorOn(values: Values, shape: readonly number[] = [values.length]): tf.Tensor {
  const dtype = values instanceof Float32Array ? 'float32' : values instanceof Int32Array ? 'int32' : 'bool';
  return tf.engine().makeTensor(values, [...shape], dtype);
}

export function asFloat(tensor: tf.Tensor): tf.Tensor {
  const cast = tensor.dtype === 'float32' ? tensor : tf.cast(tensor, 'float32');
  // On webgpu a cast only relabels the integers, and some shaders then fail to compile, silently.
  const { tensorMap } = tf.backend() as { tensorMap?: tf.DataStorage<{ dtype: tf.DataType }> };
  return (tensorMap?.get(cast.dataId).dtype ?? 'float32') === 'float32' ? cast : tf.add(cast, 0);
}

/** A second handle on a tensor's data. Unlike `clone`, this copies on no backend. */
export const secondHandle = (tensor: tf.Tensor): tf.Tensor => tf.reshape(tensor, tensor.shape);

/** The backstop for tensors that nobody freed. It never runs during a synchronous loop. */
const abandoned = new FinalizationRegistry<tf.Tensor>((tensor) => tensor.dispose());

/** A copy of a storage's elements in another dtype. Shared, so that no scope hands its memory to another tensor. */
function convertedTo(dtype: DType, storage: Storage): ElementArray {
  return copyAs(new Tensor(storage, storage.dtype, [storage.length], [1], 0), dtype).storage.share();
}

function lost(cause: unknown): RuntimeError {
  return new RuntimeError(`the tfjs backend lost this tensor's data: ${(cause as Error).message}`);
}

/**
 * A storage's elements, in a tfjs tensor of any shape. tfjs tensors never change, so a write makes another buffer.
 * Every dtype is held as float32: shaders treat integers so anyway, and several wasm kernels corrupt memory otherwise.
 */
export class TfjsBuffer implements DeviceBuffer {
  readonly tensor: tf.Tensor;
  readonly backend: string = tf.getBackend();

  constructor(
    source: tf.Tensor,
    private readonly dtype: DType,
  ) {
    this.tensor = tf.keep(secondHandle(source));
    abandoned.register(this, this.tensor, this);
  }

  download(): ElementArray {
    for (const tally of tallies) tally.readBacks++;
    try {
      return this.converted(readSync(this.tensor, this.backend));
    } catch (cause) {
      throw lost(cause);
    }
  }

  async fetch(): Promise<ElementArray> {
    if (this.backend !== tf.getBackend()) return this.download();
    let handle: tf.Tensor | undefined;
    try {
      handle = offTape(() => tf.keep(secondHandle(this.tensor)));
      return this.converted(await read(handle, this.backend));
    } catch (cause) {
      throw lost(cause);
    } finally {
      handle?.dispose();
    }
  }

  release(): void {
    abandoned.unregister(this);
    // A backend that was removed has freed everything already.
    if (tf.engine().registry[this.backend] !== undefined) this.tensor.dispose();
  }

  /** Always a copy, since backends keep the array that they hand out. */
  private converted(values: Values): ElementArray {
    if (this.dtype === int64) return BigInt64Array.from(values, BigInt);
    if (isReducedFloat(this.dtype)) return convertedTo(this.dtype, Storage.of(values, float32));
    const array = new this.dtype.ArrayType(values.length) as NumberArray;
    array.set(values);
    return array;
  }
}

export const isDeviceOnly = (storage: Storage): boolean => storage.device !== null && !storage.isOnHost;

/** The storage's buffer, if the active backend has it. */
export function bufferOf({ device }: Storage): TfjsBuffer | null {
  return device instanceof TfjsBuffer && device.backend === tf.getBackend() ? device : null;
}

/** A floating or bool storage on the active backend. A heap keeps its copy until the storage is written or freed. */
export function upload(storage: Storage): tf.Tensor {
  const own = storage.read(storage.dtype);
  // GPU backends look at the array only when a shader first needs it.
  const values = isReducedFloat(storage.dtype)
    ? convertedTo(float32, storage)
    : trust.memory === 'gpu'
      ? own.slice()
      : own;
  const tensor = asFloat(tensorOn(values as Values, folded(values.length)));
  if (trust.memory !== 'shared' && storage.length > 1) storage.mirror(new TfjsBuffer(tensor, storage.dtype));
  return tensor;
}
