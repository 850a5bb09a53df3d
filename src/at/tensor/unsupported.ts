import { NotImplementedError, extendTensor } from '../core/index.js';

type Refusal = (...args: unknown[]) => never;

function refusing(feature: 'sparse' | 'quantized'): Refusal {
  return () => {
    throw new NotImplementedError(`${feature} tensors are not implemented in tfjs-aten`);
  };
}

/** Throws `NotImplementedError`: there are no sparse tensors. */
export const sparse: Refusal = refusing('sparse');

/** Throws `NotImplementedError`: there are no quantized tensors. */
export const quantized: Refusal = refusing('quantized');

const SPARSE_METHODS = [
  'to_sparse',
  'to_sparse_coo',
  'to_sparse_csr',
  'to_sparse_csc',
  'to_sparse_bsr',
  'to_sparse_bsc',
  'coalesce',
  'sparse_mask',
] as const;
const QUANTIZED_METHODS = ['dequantize', 'int_repr', 'q_scale', 'q_zero_point', 'qscheme'] as const;

declare module '../core/tensor.js' {
  interface Tensor extends Record<(typeof SPARSE_METHODS | typeof QUANTIZED_METHODS)[number], Refusal> {}
}

extendTensor(
  Object.fromEntries([
    ...SPARSE_METHODS.map((name) => [name, sparse]),
    ...QUANTIZED_METHODS.map((name) => [name, quantized]),
  ]),
);
