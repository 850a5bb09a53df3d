// Turns a user's `tf.Tensor` into one of ours and back, sharing its data where the layout allows.
import * as tf from '@tensorflow/tfjs-core';
import {
  type DType,
  Storage,
  Tensor,
  bool,
  check,
  checkType,
  complex64,
  contiguousStrides,
  float32,
  int32,
  int64,
  isIntegral,
  packed,
} from '../../at/core/index.js';
import { partOf } from '../host/views.js';
import { TfjsBuffer, asFloat, bufferOf, secondHandle, tensorOn } from './buffer.js';
import { load, shaped } from './layout.js';
import { type Values, readSync } from './loss.js';
import { isTrue } from './select.js';
import { attempt, offTape } from './session.js';
import { TRUST } from './trust.js';

/** As a `TfjsBuffer` holds it. Integers stay int32, since they may be too large for a float. */
function asHeld(source: tf.Tensor): tf.Tensor {
  if (source.dtype === 'int32') return source;
  // No shader casts above rank 6.
  return asFloat(source.dtype === 'bool' && source.rank > 6 ? tf.reshape(source, [source.size]) : source);
}

/** `integers` is the dtype that int32 becomes. */
export function importTensor(source: tf.Tensor, integers: DType): Tensor {
  check(!source.isDisposed, 'this tf.Tensor was disposed');
  checkType(source.dtype !== 'string', 'a tf.Tensor of strings has no PyTorch dtype');
  const dtype = { float32, bool, complex64, int32: integers }[source.dtype];
  const sizes = source.shape.slice();
  let storage = new Storage(dtype, source.size);
  if ((TRUST[tf.getBackend()]?.memory ?? 'shared') !== 'shared' && dtype !== complex64 && source.size > 0) {
    offTape(() => storage.adoptDevice(new TfjsBuffer(asHeld(source), dtype)));
  } else {
    const values = readSync(source, tf.getBackend());
    storage = Storage.of(dtype === int64 ? BigInt64Array.from(values, BigInt) : values, dtype);
    storage.share();
  }
  return new Tensor(storage, dtype, sizes, contiguousStrides(sizes), 0);
}

function checkFitsInt32(tensor: Tensor): void {
  const { storage, offset } = packed(tensor);
  const values = (storage.read(int64) as BigInt64Array).subarray(offset, offset + tensor.numel());
  const misfit = values.find((value) => value !== BigInt.asIntN(32, value));
  check(misfit === undefined, () => `${misfit} does not fit in int32, the only integer type that tfjs has`);
}

function fromHost(tensor: Tensor): tf.Tensor {
  if (tensor.dtype === int64) checkFitsInt32(tensor);
  const dtype = tensor.dtype === bool ? bool : isIntegral(tensor.dtype) ? int32 : float32;
  const { storage, offset } = packed(tensor, dtype);
  storage.share();
  return tensorOn((storage.read(dtype) as Values).subarray(offset, offset + tensor.numel()), tensor.sizes);
}

/** Null where the elements are not on the backend's heap, or cannot be rearranged there. */
function fromDevice(tensor: Tensor): tf.Tensor | null {
  const [buffer, trust] = [bufferOf(tensor.storage), TRUST[tf.getBackend()]];
  if (!buffer || !trust || tensor.numel() === 0 || tensor.flags !== 0 || tensor.dtype !== tensor.storage.dtype)
    return null;
  let result: tf.Tensor | null = null;
  attempt(trust, 'to_tfjs', () => {
    const values = load(tensor);
    const converted = tensor.dtype.is_floating_point
      ? values
      : tensor.dtype === bool
        ? isTrue(values)
        : tf.cast(values, 'int32');
    result = secondHandle(shaped(converted, tensor.sizes));
    return result;
  });
  return result;
}

/** A new `tf.Tensor`, which belongs to the enclosing `tf.tidy`. */
export function exportTensor(tensor: Tensor): tf.Tensor {
  const { dtype } = tensor;
  checkType(
    dtype.to_real().name !== 'float64',
    () => `tfjs has no ${dtype.name}: round it first, with .to(at.${dtype.is_complex ? 'complex64' : 'float32'})`,
  );
  if (!dtype.is_complex) return fromDevice(tensor) ?? fromHost(tensor);
  check(tf.getKernel(tf.Complex, tf.getBackend()), () => `the ${tf.getBackend()} backend has no complex tensors`);
  const plain = packed(tensor);
  return offTape(() => tf.complex(fromHost(partOf(plain, 0)), fromHost(partOf(plain, 1))));
}
