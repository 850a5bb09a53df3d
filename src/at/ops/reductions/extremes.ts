import {
  type Shape,
  type Tensor,
  bool,
  check,
  checkIndex,
  checkKernel,
  int64,
  isReal,
  newTensor,
  prims,
  range,
} from '../../core/index.js';
import { type Overload, type Sig, aten, atenOf, op, saving } from '../../dispatch/index.js';
import { withRank } from '../indexing/access.js';
import {
  checkNonEmpty,
  chosen,
  chosenBackward,
  dropDims,
  keptSizes,
  nonEmptyDim,
  reduce,
  reducedDims,
  shareAmongTies,
  shareEvenly,
} from './reduce.js';

type Extreme = 'max' | 'min';

const forms = ['function', 'method', 'out'] as const;

function checkHasElements(name: string, self: Tensor): void {
  check(
    self.numel() > 0,
    `${name}(): Expected reduction dim to be specified for input.numel() == 0. Specify the reduction dim with the 'dim' argument.`,
  );
}

/** The position of the first extreme along `dim`, which stays with size 1. */
function positionsOf(extreme: Extreme, self: Tensor, dim: number): Tensor {
  const out = newTensor(keptSizes(self.sizes, [dim]), int64);
  prims.argReduce(withRank(out), extreme, withRank(self), dim);
  return out;
}

function extremeOverloads(name: Extreme): Overload[] {
  return [
    atenOf<{ self: Tensor }>(`${name}(Tensor self) -> Tensor`, {
      forms,
      node: name === 'max' ? 'MaxBackward1' : 'MinBackward1',
      forward({ self }) {
        checkHasElements(name, self);
        checkKernel(`${name}_all`, self.dtype, isReal);
        return reduce(name, self, range(self.ndim), false);
      },
      backward: { self: saving(['self', 'result'], shareEvenly) },
    }),
    // Before `dim`, which a tensor that holds one integer would also fit.
    atenOf<{ self: Tensor; other: Tensor }>(`${name}.other(Tensor self, Tensor other) -> Tensor`, {
      forms,
      castsToOut: true,
      forward: ({ self, other }) => (name === 'max' ? self.maximum(other) : self.minimum(other)),
    }),
    atenOf<{ self: Tensor; dim: number; keepdim: boolean }, [Tensor, Tensor]>(
      `${name}.dim(Tensor self, int dim, bool keepdim=False) -> (Tensor values, Tensor indices)`,
      {
        forms,
        forward({ self, dim, keepdim }) {
          const at = nonEmptyDim(`${name}()`, self, dim);
          check(!self.dtype.is_complex, `${name}(): does not support complex input`);
          return chosen(self, at, positionsOf(name, self, at), keepdim);
        },
        backward: chosenBackward,
      },
    ),
  ];
}

/** The largest element; or the largest along `dim`, with their indices; or, given two tensors, `maximum`. NaN wins. */
export const max: Sig.max = op(...extremeOverloads('max'));

/** The smallest element; or the smallest along `dim`, with their indices; or, given two tensors, `minimum`. NaN wins. */
export const min: Sig.min = op(...extremeOverloads('min'));

function valuesOverload(extreme: Extreme): Overload {
  const name = `a${extreme}`;
  return atenOf<{ self: Tensor; dim: Shape; keepdim: boolean }>(
    `${name}(Tensor self, int[1] dim=[], bool keepdim=False) -> Tensor`,
    {
      forms,
      checkOut: ({ self }, out) =>
        check(
          self.dtype === out.dtype,
          `Expected the dtype for input and out to match, but got ${self.dtype.scalarName} for input's dtype and ` +
            `${out.dtype.scalarName} for out's dtype.`,
        ),
      forward({ self, dim, keepdim }) {
        if (dim.length === 0) checkHasElements(name, self);
        if (self.numel() === 0) for (const each of dim) checkNonEmpty(`${name}()`, self, each);
        const dims = reducedDims(dim, self.ndim);
        if (self.numel() > 0) checkKernel(`${extreme}_values_cpu`, self.dtype, isReal);
        return reduce(extreme, self, dims, keepdim);
      },
      backward: {
        self: saving(['self', 'result'], (g, { self, dim, result }) => shareAmongTies(g, self, result, dim)),
      },
    },
  );
}

/** The largest value over any number of dimensions. Unlike in `max`, ties share the gradient. */
export const amax: Sig.amax = op(valuesOverload('max'));

/** The smallest value over any number of dimensions. Unlike in `min`, ties share the gradient. */
export const amin: Sig.amin = op(valuesOverload('min'));

/** The smallest and the largest value, in all or along `dim`. */
export const aminmax: Sig.aminmax = op(
  aten('aminmax(Tensor self, *, int? dim=None, bool keepdim=False) -> (Tensor min, Tensor max)', {
    forms,
    forward({ self, dim, keepdim }) {
      if (dim !== null) nonEmptyDim('aminmax', self, dim);
      else {
        check(
          self.numel() > 0,
          'aminmax(): cannot compute aminmax over an empty dimension as the operation has no identity.',
        );
      }
      const dims = reducedDims(dim === null ? null : [dim], self.ndim);
      check(
        dim === null || self.ndim > 0 || isReal(self.dtype),
        `aminmax not implemented for ${self.dtype.scalarName}`,
      );
      checkKernel('aminmax_cpu', self.dtype, isReal);
      return [reduce('min', self, dims, keepdim), reduce('max', self, dims, keepdim)];
    },
    backward: {
      self: saving(['self', 'result'], (grads, { self, dim, result }) => {
        const [ofMin, ofMax] = grads.map((g, which) =>
          dim === null
            ? shareEvenly(g, { self, result: result[which] })
            : shareAmongTies(g, self, result[which], [dim]),
        );
        return ofMin.add(ofMax);
      }),
    },
  }),
);

function positionOverload(extreme: Extreme): Overload {
  const name = `arg${extreme}`;
  return atenOf<{ self: Tensor; dim: number | null; keepdim: boolean }>(
    `${name}(Tensor self, int? dim=None, bool keepdim=False) -> Tensor`,
    {
      forms,
      forward({ self, dim, keepdim }) {
        check(!self.dtype.is_complex, `${name}(): does not support complex input`);
        check(self.dtype !== bool, `${name}(): does not support bool input`);
        if (dim !== null) {
          const at = nonEmptyDim(`${name}()`, self, dim);
          return dropDims(positionsOf(extreme, self, at), [at], keepdim);
        }
        checkIndex(self.numel() > 0, `${name}(): Expected reduction dim to be specified for input.numel() == 0.`);
        return positionsOf(extreme, self.reshape(-1), 0).view(keepdim ? self.sizes.map(() => 1) : []);
      },
      backward: null,
    },
  );
}

/** The index of the first largest element along `dim`, or in the flattened tensor. */
export const argmax: Sig.argmax = op(positionOverload('max'));

/** The index of the first smallest element along `dim`, or in the flattened tensor. */
export const argmin: Sig.argmin = op(positionOverload('min'));
