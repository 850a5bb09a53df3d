/** WebAssembly SIMD kernels for float32, laid over the plain loops. */
import { float32 } from '../../../at/core/dtype.js';
import type { Primitives } from '../../../at/core/primitives/index.js';
import type { Tensor } from '../../../at/core/tensor.js';
import type { ThreadPool } from '../../../at/core/threads.js';
import { FIRST, createHeap, isShared } from './heap.js';
import { resizePool } from './threads.js';
import { matmul } from './matmul.js';
import { fill } from './rearrange.js';

let isSupported: boolean | undefined;

/** Whether kernels can run here. The engine may lack WebAssembly or its SIMD, and a page's policy may forbid it. */
function hasSimd(): boolean {
  if (isSupported !== undefined) return isSupported;
  try {
    createHeap(false);
    fill(FIRST, 1, 0);
    return (isSupported = true);
  } catch {
    return (isSupported = false);
  }
}

/** `threshold` is the number of elements from which a kernel repays the copies into the heap and out. */
export function withSimd(plain: Primitives, threshold = 1024): Primitives {
  const pays = (input: Tensor, steps: number): boolean => steps > threshold && input.dtype === float32 && hasSimd();
  return {
    ...plain,
    matmul(out, a, b, epilogue) {
      const steps = out.numel() && a.size(-2) * a.size(-1) * b.size(-1);
      (pays(a, steps / 2) ? matmul : plain.matmul)(out, a, b, epilogue);
    },
  };
}

export const threadPool: ThreadPool = {
  resize: (count) => (count > 1 || isShared ? (hasSimd() ? resizePool(count) : 1) : 1),
};
