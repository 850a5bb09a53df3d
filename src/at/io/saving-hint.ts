import { Module } from '../nn/module.js';

/** Advice on a value that cannot be saved. */
export function savingHint(value: unknown): string | undefined {
  if (value instanceof Promise) return 'await it first';
  if (value instanceof Module || 'state_dict' in Object(value)) return 'save its state_dict()';
  return ArrayBuffer.isView(value) ? 'make it a tensor with at.tensor' : undefined;
}
