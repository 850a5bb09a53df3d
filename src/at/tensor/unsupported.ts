import { NotImplementedError, extendTensor } from '../core/index.js';

type Refusal = (...args: unknown[]) => never;

function refusing(feature: 'block-sparse' | 'quantized'): Refusal {
  return () => {
    throw new NotImplementedError(`${feature} tensors are not implemented in tfjs-aten`);
  };
}

/** Throws `NotImplementedError`: there are no quantized tensors. */
export const quantized: Refusal = refusing('quantized');

const BLOCK_METHODS = ['to_sparse_bsr', 'to_sparse_bsc'] as const;
const QUANTIZED_METHODS = ['dequantize', 'int_repr', 'q_scale', 'q_zero_point', 'qscheme'] as const;

declare module '../core/tensor.js' {
  interface Tensor extends Record<(typeof BLOCK_METHODS | typeof QUANTIZED_METHODS)[number], Refusal> {}
}

extendTensor(
  Object.fromEntries([
    ...BLOCK_METHODS.map((name) => [name, refusing('block-sparse')]),
    ...QUANTIZED_METHODS.map((name) => [name, quantized]),
  ]),
);
