import { type Shape, type Tensor, bool, castTo, uint8 } from '../../core/index.js';
import { type Overload, type Sig, atenOf, op } from '../../dispatch/index.js';
import { dropDims, keptSizes, reduce, reducedDims } from './reduce.js';

interface Args {
  readonly self: Tensor;
  readonly dim?: number | Shape | null;
  readonly keepdim?: boolean;
}

function logicalOverloads(name: 'all' | 'any'): Overload[] {
  function forward({ self, dim = null, keepdim = false }: Args): Tensor {
    const named = typeof dim === 'number' ? [dim] : dim;
    // Unlike other reductions, these take an empty list to mean no dimension.
    const dims = named?.length === 0 ? [] : reducedDims(named, self.ndim);
    const result =
      self.numel() > 0
        ? reduce(name === 'all' ? 'min' : 'max', castTo(self, bool), dims, true)
        : self.new_full(keptSizes(self.sizes, dims), name === 'all', { dtype: bool });
    return castTo(dropDims(result, dims, keepdim), self.dtype === uint8 ? uint8 : bool);
  }
  return [
    '(Tensor self)',
    '.dim(Tensor self, int dim, bool keepdim=False)',
    '.dims(Tensor self, int[]? dim=None, bool keepdim=False)',
  ].map((rest) =>
    atenOf(`${name}${rest} -> Tensor`, { forms: ['function', 'method', 'out'], forward, backward: null }),
  );
}

/** Whether every element is true, in all or along `dim`. A uint8 input gives uint8. */
export const all: Sig.all = op(...logicalOverloads('all'));

/** Whether some element is true, in all or along `dim`. A uint8 input gives uint8. */
export const anyOf: Sig.anyOf = op(...logicalOverloads('any'));
