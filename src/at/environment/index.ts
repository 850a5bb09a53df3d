import { Tensor, check, checkAssertion, warn } from '../core/index.js';
import { determinism } from '../core/determinism.js';

// What model code asks about its surroundings, answered as PyTorch does in eager mode on a CPU.

export * as accelerator from './accelerator.js';
export * as mps from './accelerator.js';
export * as xpu from './accelerator.js';
export * as backends from './backends.js';
export * as compiler from './compiler.js';
export * as cpu from './cpu.js';
export * as cuda from './cuda.js';
export * from './device.js';
export * as distributed from './distributed.js';
export * as jit from './jit.js';
export * from './numbers.js';
export * as profiler from './profiler.js';
export * as random from './random.js';
export * as version from './version.js';

export const inf: number = Number.POSITIVE_INFINITY;
export const nan: number = Number.NaN;
export const pi: number = Math.PI;
export const e: number = Math.E;

/** In a subscript, inserts a dimension of size 1. */
export const newaxis: null = null;

/** Returns its function or module as it is: code runs as it is written. */
export const compile = <Code>(model: Code, _options?: object): Code => model;

const settings = { matmulPrecision: 'highest' };

/** Turns off fused multiply-add, so that results are the same on every engine and processor. */
export function use_deterministic_algorithms(mode: boolean, _keywords?: { warn_only?: boolean }): void {
  check(typeof mode === 'boolean', 'use_deterministic_algorithms expects a bool');
  determinism.isRequired = mode;
}

/** What `use_deterministic_algorithms` was last given. */
export const are_deterministic_algorithms_enabled = (): boolean => determinism.isRequired;

/** Records the precision that products may drop to. They keep the highest all the same. */
export function set_float32_matmul_precision(precision: 'highest' | 'high' | 'medium'): void {
  if (['highest', 'high', 'medium'].includes(precision)) settings.matmulPrecision = precision;
  else warn(`${precision} is not one of 'highest', 'high', or 'medium', so the setting stays as it is.`);
}

/** What `set_float32_matmul_precision` was last given. */
export const get_float32_matmul_precision = (): string => settings.matmulPrecision;

/** Subnormal numbers are always kept. Like PyTorch on a CPU that cannot flush them, it returns false when asked to. */
export const set_flush_denormal = (mode: boolean): boolean => !mode;

/** Throws an `AssertionError` unless the condition holds. */
export function _assert(condition: boolean | Tensor, message: string): void {
  checkAssertion(condition instanceof Tensor ? condition.is_nonzero() : condition, message);
}
