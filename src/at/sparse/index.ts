// `at.sparse`.
import { type DType, Tensor, checkImplemented, sparse_coo, wrapDims } from '../core/index.js';
import { withSignature } from '../dispatch/python-signature.js';
import { enableSparse } from './mode.js';
import { sparseAddmm, sparseMm } from './products.js';
import { normalized, summed } from './reductions.js';
import { unsupported } from './rule.js';
import { sparseOf, tracked } from './tracking.js';

export { DoubleTensor, FloatTensor, LongTensor } from './constructors.js';

enableSparse();

function checkedCoo(name: string, input: Tensor, dtype: DType | null): Tensor {
  if (input.layout !== sparse_coo) throw unsupported(name, input);
  return input.to(dtype ?? input.dtype);
}

/** The product of a sparse matrix and a dense or sparse one. Unlike `at.mm`, it gives a sparse factor a sparse gradient. */
export const mm = withSignature(
  'sparse.mm',
  'Tensor sparse, Tensor dense, str reduce="sum"',
  ({ sparse, dense, reduce }): Tensor => {
    checkImplemented(reduce === 'sum', `sparse.mm(): reduce='${reduce}' is not implemented in tfjs-aten`);
    return sparseMm(sparse, dense);
  },
);

/** `beta * mat + alpha * (mat1 @ mat2)`, with a sparse gradient for a sparse `mat1`. */
export const addmm = withSignature(
  'sparse.addmm',
  'Tensor mat, Tensor mat1, Tensor mat2, *, Scalar beta=1, Scalar alpha=1',
  ({ mat, ...rest }): Tensor => sparseAddmm({ self: mat, ...rest }),
);

/** The sums of a COO tensor over some dimensions, or over all. The result is dense where no sparse dimension remains. */
export const sum = withSignature(
  'sparse.sum',
  'Tensor input, int[1]? dim=None, ScalarType? dtype=None',
  ({ input, dim, dtype }): Tensor => {
    if (dim === null) return input.coalesce().values().sum({ dtype });
    const sums = summed(tracked(checkedCoo('_indices', input, dtype)), wrapDims(dim, input.ndim));
    return sums instanceof Tensor ? sums : sparseOf(sums, 'SparseSumBackward0');
  },
);

/** Softmax over the stored elements of a COO tensor. */
export const softmax = withSignature(
  'sparse.softmax',
  'Tensor input, int dim, ScalarType? dtype=None',
  ({ input, dim, dtype }): Tensor =>
    sparseOf(normalized(checkedCoo('_sparse_softmax', input, dtype), dim, false), 'SparseSoftmaxBackward0'),
);

/** The logarithm of `softmax`. */
export const log_softmax = withSignature(
  'sparse.log_softmax',
  'Tensor input, int dim, ScalarType? dtype=None',
  ({ input, dim, dtype }): Tensor =>
    sparseOf(normalized(checkedCoo('_sparse_log_softmax', input, dtype), dim, true), 'SparseLogSoftmaxBackward0'),
);
