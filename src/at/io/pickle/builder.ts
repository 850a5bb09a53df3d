import { encodeText } from '../bytes.js';
import type { Decoding } from '../tensors.js';

/** Stands for a Python class or function: builds data from arguments that it checks. */
export type Builder = (args: readonly unknown[], context: Context) => unknown;

export type Builders = Readonly<Record<string, Builder>>;

export interface Context extends Decoding {
  /** Runs the builder that a pickle passed as an argument. */
  call(callee: unknown, args: readonly unknown[]): unknown;
}

export class BadArguments extends Error {}

export const expect: (condition: unknown) => asserts condition = (condition) => {
  if (!condition) throw new BadArguments();
};

export function listOf(value: unknown): unknown[] {
  expect(Array.isArray(value));
  return [...value];
}

/** Python 2 and protocol 2 write some bytes as text. */
export function bytesFrom(value: unknown): Uint8Array {
  expect(typeof value === 'string' || value instanceof Uint8Array);
  return typeof value === 'string' ? encodeText(value) : value;
}
