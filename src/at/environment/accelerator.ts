// `at.accelerator`, `at.mps` and `at.xpu`, which scripts ask before they choose a device.
export { device_count, empty_cache, is_available, manual_seed, synchronize } from './cuda.js';

/** Always null. A GPU is reached through a tfjs backend instead. */
export const current_accelerator = (_check_available?: boolean | { check_available?: boolean }): null => null;
