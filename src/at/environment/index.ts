import {
  CPU,
  type DType,
  type Device,
  type DeviceLike,
  Tensor,
  bfloat16,
  checkAssertion,
  checkImplemented,
  device,
  float16,
} from '../core/index.js';

// What model code asks about its surroundings, answered as PyTorch does in eager mode on a CPU.

export * as backends from './backends.js';
export * as compiler from './compiler.js';
export * as cuda from './cuda.js';
export * as jit from './jit.js';

export const inf: number = Number.POSITIVE_INFINITY;
export const nan: number = Number.NaN;
export const pi: number = Math.PI;
export const e: number = Math.E;

/** In a subscript, inserts a dimension of size 1. */
export const newaxis: null = null;

/** Returns its function or module as it is: code runs as it is written. */
export const compile = <Code>(model: Code, _options?: object): Code => model;

/** Always the CPU device: tfjs decides where work runs. */
export const get_default_device = (): Device => CPU;

/** Checks the device's name, and moves nothing. */
export function set_default_device(name: DeviceLike | null): void {
  if (name !== null) device(name);
}

/** Always false: there is no automatic mixed precision. */
export const is_autocast_enabled = (_device_type?: string): boolean => false;

/** The dtype that PyTorch's mixed precision starts with on a device. */
export const get_autocast_dtype = (device_type: string): DType =>
  device(device_type).type === 'cpu' ? bfloat16 : float16;

/** Runs `body`, where `enabled` is false. There is no automatic mixed precision to turn on. */
export function autocast<Result>(
  settings: { device_type: string; dtype?: DType; enabled?: boolean },
  body: () => Result,
): Result {
  checkImplemented(settings.enabled === false, 'automatic mixed precision (autocast) is not implemented in tfjs-aten');
  return body();
}

/** Throws an `AssertionError` unless the condition holds. */
export function _assert(condition: boolean | Tensor, message: string): void {
  checkAssertion(condition instanceof Tensor ? condition.is_nonzero() : condition, message);
}
