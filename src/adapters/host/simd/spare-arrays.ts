/**
 * Large results that `at.scope` or `dispose` has freed, kept for the next result of the same size. A fresh array
 * costs page faults, and brings forward a collection of the application's whole heap.
 */
import type { Storage } from '../../../at/core/storage.js';
import { makeRoom } from './collector.js';

/** In bytes. */
const MIN_SIZE = 2 ** 16;
const CAPACITY = 2 ** 27;

/** From the oldest to the newest. */
const spares: ArrayBuffer[] = [];
let total = 0;

function keep(buffer: ArrayBuffer): void {
  spares.push(buffer);
  total += buffer.byteLength;
  while (total > CAPACITY) total -= spares.shift()?.byteLength ?? 0;
}

/** Gives a blank storage its memory. That may hold old values, so the caller must write every element. */
export function allocateReusable(storage: Storage): void {
  const { nbytes } = storage;
  if (nbytes < MIN_SIZE || nbytes > CAPACITY) return;
  const found = spares.findLastIndex((spare) => spare.byteLength === nbytes);
  if (found >= 0) total -= nbytes;
  else makeRoom(nbytes);
  // Node can skip the zeroing, which is a fifth of the time of a large addition.
  const buffer =
    found >= 0
      ? spares.splice(found, 1)[0]
      : (globalThis.Buffer?.allocUnsafeSlow(nbytes).buffer ?? new ArrayBuffer(nbytes));
  const { ArrayType } = storage.dtype;
  storage.adopt(new ArrayType(buffer, 0, nbytes / ArrayType.BYTES_PER_ELEMENT));
  storage.whenFreed(() => keep(buffer));
}
