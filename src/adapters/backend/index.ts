/** The `aten` tfjs backend: stock cpu, with the host's fast kernels registered over it. */
import {
  BatchMatMul,
  type KernelConfig,
  type KernelFunc,
  engine,
  findBackendFactory,
  getKernel,
  registerBackend,
} from '@tensorflow/tfjs-core';
import { float32 } from '../../at/core/dtype.js';
import type { Primitives } from '../../at/core/primitives/index.js';
import type { Tensor } from '../../at/core/tensor.js';
import { withArena } from '../host/simd/arena/passes.js';
import { AtenBackend, BACKEND_NAME } from './backend.js';
import { inheritCpuKernels } from './inherit.js';
import { matmulAsKernel, takingLent } from './matmul.js';
import { inArena } from './results.js';
import { TABLE } from './table.js';

export { BACKEND_NAME };

/** Above stock cpu's 1, and below the 2 of wasm and webgl. */
const PRIORITY = 1.5;

/** The table's kernel of the same name, if it has one. What that declines goes to the stock kernel. */
function improved({ kernelName, kernelFunc: stock }: KernelConfig, host: Primitives): KernelFunc {
  const found = TABLE.find(([, kernels]) => kernelName in kernels);
  if (found === undefined) return stock;
  const [dtypes, { [kernelName]: fast }] = found;
  return (args) => {
    const backend = args.backend as AtenBackend;
    const inputs: Record<string, Tensor> = {};
    for (const name in args.inputs) {
      const info = args.inputs[name];
      const tensor = info && dtypes.includes(info.dtype) && backend.borrow(info);
      if (tensor) inputs[name] = tensor;
      else if (info) return stock(args);
    }
    let outputs: ReturnType<KernelFunc> | null = null;
    inArena(() => {
      const made = fast(inputs, args.attrs as never, host);
      outputs = Array.isArray(made) ? made.map((one) => backend.handOver(one)) : made && backend.handOver(made);
    });
    return outputs ?? stock(args);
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
  const forTfjs = withArena(host);
  let product: KernelFunc | undefined;
  inheritCpuKernels(BACKEND_NAME, (stock) => {
    let kernelFunc = improved(stock, forTfjs);
    if (stock.kernelName === BatchMatMul) kernelFunc = product = takingLent(kernelFunc, host);
    return { ...stock, kernelFunc };
  });
  return {
    ...host,
    matmul(out, a, b, epilogue) {
      // The operands are not tfjs's, so neither its tape nor somebody else's kernel may see them.
      const isKernel =
        out.dtype === float32 &&
        engine().state.gradientDepth === 0 &&
        getKernel(BatchMatMul, BACKEND_NAME)?.kernelFunc === product;
      (isKernel ? matmulAsKernel : host.matmul)(out, a, b, epilogue);
    },
  };
}
