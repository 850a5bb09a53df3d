/** The `aten` tfjs backend: stock cpu, with the host's fast kernels registered over it. */
import {
  BatchMatMul,
  type KernelFunc,
  type TensorInfo,
  engine,
  findBackendFactory,
  getKernel,
  registerBackend,
} from '@tensorflow/tfjs-core';
import { float32 } from '../../at/core/dtype.js';
import type { Primitives } from '../../at/core/primitives/index.js';
import { arithmeticKernels } from './arithmetic.js';
import { AtenBackend, BACKEND_NAME } from './backend.js';
import { imageKernels } from './images.js';
import { inheritCpuKernels } from './inherit.js';
import type { Call, FastKernel } from './kernel.js';
import { matmulAsKernel, matmulKernels, multiplyLent } from './matmul.js';

export { BACKEND_NAME };

/** Above stock cpu's 1, and below the 2 of wasm and webgl. */
const PRIORITY = 1.5;

const FAST_KERNELS: Readonly<Record<string, FastKernel | undefined>> = {
  ...matmulKernels,
  ...imageKernels,
  ...arithmeticKernels,
};

function over(stock: KernelFunc, fast: FastKernel, host: Primitives): KernelFunc {
  return (args) => {
    const call = { inputs: args.inputs, attrs: args.attrs, backend: args.backend, host } as Call<never>;
    if (args.attrs !== undefined && 'out' in args.attrs) return multiplyLent(call);
    const suits = (info: TensorInfo | undefined): boolean =>
      !info || (info.dtype === 'float32' && !info.shape.includes(0) && call.backend.holdsFloats(info));
    return (Object.values(call.inputs).every(suits) && fast(call)) || stock(args);
  };
}

/**
 * Offers the backend to tfjs, which takes it unless a backend is already in use or a better one is registered.
 * Returns the primitives for when it is in use: `host`'s, with float32 products run as tfjs kernels.
 */
export function registerAtenBackend(host: Primitives): Primitives {
  // A second copy of this package finds the first one's kernels there, and keeps its own tensors away from them.
  if (findBackendFactory(BACKEND_NAME) !== null) return host;
  registerBackend(BACKEND_NAME, () => new AtenBackend(), PRIORITY);
  const ours = new Set<KernelFunc | undefined>();
  inheritCpuKernels(BACKEND_NAME, (stock) => {
    const fast = FAST_KERNELS[stock.kernelName];
    if (!fast) return stock;
    const kernelFunc = over(stock.kernelFunc, fast, host);
    ours.add(kernelFunc);
    return { ...stock, kernelFunc };
  });
  return {
    ...host,
    matmul(out, a, b, epilogue) {
      // The operands are not tfjs's, so neither its tape nor somebody else's kernel may see them.
      const isKernel =
        out.dtype === float32 &&
        engine().state.gradientDepth === 0 &&
        ours.has(getKernel(BatchMatMul, BACKEND_NAME)?.kernelFunc);
      (isKernel ? matmulAsKernel : host.matmul)(out, a, b, epilogue);
    },
  };
}
