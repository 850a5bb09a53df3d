import {
  type DType,
  type Tensor,
  castTo,
  check,
  checkKernel,
  float32,
  float64,
  int64,
  isIntegral,
  newTensor,
  sameShape,
  scalarTensor,
} from '../../core/index.js';
import { type Sig, aten, op } from '../../dispatch/index.js';
import { putFlat } from '../indexing/access.js';
import { firstOutside } from '../indexing/bounds.js';
import { noDerivative } from '../pointwise/slopes.js';

/** How many elements, or how much weight, falls in each of `count` bins. */
export function tally(bins: Tensor, count: number, weights: Tensor | null, dtype: DType): Tensor {
  const amounts = weights ?? scalarTensor(1, dtype).expand(bins.sizes);
  return putFlat(newTensor([count], dtype), bins, castTo(amounts, dtype), 'sum');
}

/** How often each integer from 0 up occurs in a vector, or the sum of its `weights`. */
export const bincount: Sig.bincount = op(
  aten('bincount(Tensor self, Tensor? weights=None, SymInt minlength=0) -> Tensor', {
    forms: ['function', 'method'],
    forward({ self, weights, minlength }) {
      checkKernel('bincount_cpu', self.dtype, isIntegral);
      check(minlength >= 0, 'minlength should be >= 0');
      if (self.ndim === 1 && self.numel() === 0) return newTensor([minlength], int64);
      check(
        self.ndim === 1 && firstOutside(self, 0, Infinity) === undefined,
        'bincount only supports 1-d non-negative integral inputs.',
      );
      check(
        weights === null || sameShape(weights.sizes, self.sizes),
        'weights should be 1-d and have the same length as input',
      );
      const count = Math.max(Number(self.max().item()) + 1, minlength);
      return tally(
        castTo(self, int64),
        count,
        weights,
        weights === null ? int64 : weights.dtype === float32 ? float32 : float64,
      );
    },
    backward: noDerivative('bincount'),
  }),
);
