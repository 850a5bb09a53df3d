import { FIRST, Heap, useHeap } from './heap.js';
import { fill } from './rearrange.js';

let isSupported: boolean | undefined;

/** Whether kernels can run here. The engine may lack WebAssembly or its SIMD, and a page's policy may forbid it. */
export function hasSimd(): boolean {
  if (isSupported !== undefined) return isSupported;
  try {
    useHeap(new Heap(false));
    fill(FIRST, 1, 0);
    return (isSupported = true);
  } catch {
    return (isSupported = false);
  }
}
