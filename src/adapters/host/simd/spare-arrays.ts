/**
 * Large results that `at.scope` or `dispose` has freed, kept for the next result of the same size. A fresh array
 * costs page faults, and brings forward a collection of the application's whole heap.
 */
import type { Storage } from '../../../at/core/storage.js';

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

let hasWarmedAllocator = false;

/**
 * glibc hands the memory of each batch of collected results back to the system, and the next batch then takes a page
 * fault for every 4 kB. Once it has seen a block of just under 32 MB freed, it keeps twice that much. The block is
 * never touched, so this costs nothing elsewhere.
 */
function warmAllocator(): void {
  hasWarmedAllocator = true;
  void new ArrayBuffer(2 ** 25 - 2 ** 16);
}

/** Gives a blank storage its memory. That may hold old values, so the caller must write every element. */
export function allocateReusable(storage: Storage): void {
  const { nbytes } = storage;
  if (nbytes < MIN_SIZE || nbytes > CAPACITY) return;
  if (!hasWarmedAllocator) warmAllocator();
  const found = spares.findLastIndex((spare) => spare.byteLength === nbytes);
  if (found >= 0) total -= nbytes;
  // Node can skip the zeroing, which is a fifth of the time of a large addition.
  const buffer =
    found >= 0
      ? spares.splice(found, 1)[0]
      : (globalThis.Buffer?.allocUnsafeSlow(nbytes).buffer ?? new ArrayBuffer(nbytes));
  const { ArrayType } = storage.dtype;
  storage.adopt(new ArrayType(buffer, 0, nbytes / ArrayType.BYTES_PER_ELEMENT));
  storage.whenFreed(() => keep(buffer));
}
