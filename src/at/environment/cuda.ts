import type { DeviceLike } from '../core/index.js';

/** Always false. A GPU is reached through a tfjs backend instead. */
export const is_available = (): boolean => false;

/** Always 0. */
export const device_count = (): number => 0;

/** Does nothing, as in PyTorch without a CUDA device. */
export function empty_cache(): void {}

/** Does nothing, as in PyTorch without a CUDA device. `at.manual_seed` seeds every backend. */
export function manual_seed(_seed: number | bigint): void {}

export { is_available as is_initialized, manual_seed as manual_seed_all };
export * as amp from '../amp/cuda.js';

/** Does nothing: reading a tensor waits for the work that it depends on. */
export function synchronize(_device?: DeviceLike | null): void {}
