// The state of one lowered call: what the backend may be trusted with, and how to hand the call back.
import * as tf from '@tensorflow/tfjs-core';
import { RuntimeError, warn } from '../../at/core/index.js';
import type { Flaw, Trust } from './trust.js';

/** Thrown by a lowering, before it has written anything, to leave the call to the host. */
export class Declined {
  constructor(readonly reason: string) {}
}

export function declineUnless(condition: unknown, reason: string): asserts condition {
  if (!condition) throw new Declined(reason);
}

/** The active backend's entry, while a lowering runs. */
export let trust: Trust;

export const has = (flaw: Flaw): boolean => trust.flaws.includes(flaw);

/** Runs tfjs ops that `tf.grad` does not see, and frees their results, except what is returned or kept. */
export function offTape<Result extends tf.TensorContainer>(body: () => Result): Result {
  const { state } = tf.engine();
  state.kernelDepth++;
  try {
    return tf.tidy(body);
  } finally {
    state.kernelDepth--;
  }
}

const warnedOf = new Set<string>();

/** Runs a lowering. Returns null, or else why the host must take the call. */
export function attempt(entry: Trust, name: string, lowering: () => tf.TensorContainer): string | null {
  trust = entry;
  try {
    offTape(lowering);
    return null;
  } catch (error) {
    if (error instanceof Declined) return error.reason;
    const reason = `tfjs failed: ${(error as Error).message}`;
    // An error of ours, as for a freed tensor, is one that the host raises again.
    if (!(error instanceof RuntimeError) && !warnedOf.has(name)) {
      warnedOf.add(name);
      warn(`${name} runs on the host, which is slower. Please report this as a bug of tfjs-aten. ${reason}`);
    }
    return reason;
  }
}

/** Past 4 GiB the wasm allocator returns address 0 without failing, and kernels need room of their own. */
const HEAP_BYTES = 2 ** 31;

/** Declines where the backend could not hold a tensor of `count` elements. Not every backend says so itself. */
export function checkRoom(count: number): void {
  const { state, backend } = tf.engine();
  if (trust.memory === 'heap') {
    declineUnless(state.numBytes + 4 * count <= HEAP_BYTES, 'the wasm heap is full: free tensors with at.scope');
  }
  const { device } = backend as { device?: { limits: { maxStorageBufferBindingSize: number } } };
  declineUnless(4 * count <= (device?.limits.maxStorageBufferBindingSize ?? Infinity), 'too large for one GPU buffer');
}
