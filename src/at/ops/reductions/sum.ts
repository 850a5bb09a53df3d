import { type DType, type Tensor, castTo, int64, isIntegralOrBool } from '../../core/index.js';
import { type Sig, aten, op } from '../../dispatch/index.js';
import { reduce, reducedDims, restoreDims } from './reduce.js';

/** The input in the dtype that it is totalled in: the one named, and otherwise int64 for integers and bools. */
export function forTotalling(input: Tensor, dtype: DType | null): Tensor {
  return castTo(input, dtype ?? (isIntegralOrBool(input.dtype) ? int64 : input.dtype));
}

/** The sum of all elements, or along `dim`. */
export const sum: Sig.sum = op(
  aten('sum(Tensor self, *, ScalarType? dtype=None) -> Tensor', {
    forms: ['function', 'method'],
    forward: ({ self, dtype }) => reduce('sum', forTotalling(self, dtype), reducedDims(null, self.ndim), false),
    backward: { self: (g, { self }) => g.expand(self.sizes) },
  }),
  aten('sum.dim_IntList(Tensor self, int[1]? dim, bool keepdim=False, *, ScalarType? dtype=None) -> Tensor', {
    forms: ['function', 'method', 'out'],
    node: 'SumBackward1',
    forward: ({ self, dim, keepdim, dtype }) =>
      reduce('sum', forTotalling(self, dtype), reducedDims(dim, self.ndim), keepdim),
    backward: { self: (g, { self, dim }) => restoreDims(g, self.sizes, dim).expand(self.sizes) },
  }),
);
