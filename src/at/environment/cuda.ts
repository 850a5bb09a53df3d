import { AssertionError, type DeviceLike, type Tensor } from '../core/index.js';

/** Always false. A GPU is reached through a tfjs backend instead. */
export const is_available = (): boolean => false;

/** Always 0. */
export const device_count = (): number => 0;

/** Does nothing, as in PyTorch without a CUDA device. */
export function empty_cache(): void {}

/** Does nothing, as in PyTorch without a CUDA device. `at.manual_seed` seeds every backend. */
export function manual_seed(_seed: number | bigint): void {}

export { is_available as is_bf16_supported, is_available as is_initialized, manual_seed as manual_seed_all };
export * as amp from '../amp/cuda.js';

/** Does nothing: reading a tensor waits for the work that it depends on. */
export function synchronize(_device?: DeviceLike | null): void {}

/** Does nothing: tfjs decides where work runs. */
export function set_device(_device: DeviceLike): void {}

/** Always 0. `tf.memory()` counts what a tfjs backend holds. */
export const memory_allocated = (_device?: DeviceLike | null): number => 0;

export {
  memory_allocated as max_memory_allocated,
  memory_allocated as max_memory_reserved,
  memory_allocated as memory_reserved,
};

/** Does nothing, since the counts are always 0. */
export function reset_peak_memory_stats(_device?: DeviceLike | null): void {}

/** An empty list: there is no generator but the CPU's. */
export const get_rng_state_all = (): Tensor[] => [];

/** Does nothing: there is no generator but the CPU's. */
export function set_rng_state_all(_new_states: Iterable<Tensor>): void {}

/** Throws, as in PyTorch's builds for the CPU. Ask `is_available` first. */
export function current_device(_device?: DeviceLike | null): never {
  throw new AssertionError('Torch not compiled with CUDA enabled');
}

export {
  current_device as get_device_capability,
  current_device as get_device_name,
  current_device as get_device_properties,
};
