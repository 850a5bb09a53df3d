export * as amp from '../amp/cpu.js';
export { synchronize } from './cuda.js';

/** Always true. */
export const is_available = (): boolean => true;

/** Always 1. */
export const device_count = (): number => 1;
