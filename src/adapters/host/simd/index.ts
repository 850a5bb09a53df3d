/** WebAssembly SIMD kernels, laid over the plain loops. */
import type { Primitives } from '../../../at/core/primitives/index.js';
import { arrayKernels } from './arrays.js';
import { networkKernels } from './network.js';
import { hasSimd } from './support.js';

/** `threshold` is the number of elementwise steps from which a kernel repays the copies into the heap and out. */
export function withSimd(plain: Primitives, threshold = 256): Primitives {
  return {
    ...plain,
    ...arrayKernels(plain, (steps) => steps > threshold && hasSimd()),
    ...networkKernels(plain, threshold),
  };
}
