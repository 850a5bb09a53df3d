/**
 * Large results that `at.scope` or `dispose` has freed, kept for the next result of the same length. A fresh array
 * costs page faults, and brings forward a collection of the application's whole heap.
 */
import { float32 } from '../../../at/core/dtype.js';
import type { Storage } from '../../../at/core/storage.js';

/** In elements: 64 kB and 128 MB. */
const MIN_LENGTH = 2 ** 14;
const CAPACITY = 2 ** 25;

/** From the oldest to the newest. */
const spares: Float32Array[] = [];
let total = 0;

function keep(array: Float32Array): void {
  spares.push(array);
  total += array.length;
  while (total > CAPACITY) total -= spares.shift()?.length ?? 0;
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

/** Gives a blank float32 storage its memory. That may hold old values, so the caller must write every element. */
export function allocateReusable(storage: Storage): void {
  const { length } = storage;
  if (length < MIN_LENGTH || length > CAPACITY) return;
  if (!hasWarmedAllocator) warmAllocator();
  const found = spares.findLastIndex((array) => array.length === length);
  if (found >= 0) {
    storage.adopt(spares.splice(found, 1)[0]);
    total -= length;
  } else if (globalThis.Buffer !== undefined) {
    // Node can skip the zeroing, which is a fifth of the time of a large addition.
    storage.adopt(new Float32Array(globalThis.Buffer.allocUnsafeSlow(4 * length).buffer));
  }
  const array = storage.read(float32) as Float32Array;
  storage.whenFreed(() => keep(array));
}
