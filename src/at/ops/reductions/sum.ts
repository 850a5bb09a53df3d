import {
  RuntimeError,
  wholeFloatHint,
  type DType,
  type Shape,
  type Tensor,
  bool,
  castTo,
  check,
  checkKernel,
  computeType,
  int64,
  isFloatingOrComplex,
  isIntegralOrBool,
  isNumber,
} from '../../core/index.js';
import { type Described, type Sig, aten, op, saving } from '../../dispatch/index.js';
import { fused } from '../pointwise/fusion.js';
import { embedded } from '../views/slice.js';
import { countOver, reduce, reducedDims, requestedType, spread } from './reduce.js';

export interface Totalling {
  readonly self: Tensor;
  readonly dim?: Shape | null;
  readonly keepdim?: boolean;
  readonly dtype: DType | null;
}

/** The dtype that an input is totalled in: the one named, and otherwise int64 for integers and bools. */
const totalType = (input: Tensor, dtype: DType | null): DType =>
  dtype ?? (isIntegralOrBool(input.dtype) ? int64 : input.dtype);

export const forTotalling = (input: Tensor, dtype: DType | null): Tensor => castTo(input, totalType(input, dtype));

function sumOf(args: Totalling): Tensor {
  const { self, dim = null, keepdim = false } = args;
  return reduce('sum', self, reducedDims(dim, self.ndim), keepdim, totalType(self, requestedType(args)));
}

/** The sum of all elements, or along `dim`. */
export const sum: Sig.sum = op(
  aten('sum(Tensor self, *, ScalarType? dtype=None) -> Tensor', {
    forms: ['function', 'method'],
    forward: sumOf,
    backward: { self: spread },
  }),
  aten('sum.dim_IntList(Tensor self, int[1]? dim, bool keepdim=False, *, ScalarType? dtype=None) -> Tensor', {
    forms: ['function', 'method', 'out'],
    node: 'SumBackward1',
    forward: sumOf,
    backward: { self: spread },
  }),
);

const withoutNaN = fused((x) => x.where(x.eq(x), 0));

/** `sum` in which NaN counts as zero. */
export const nansum: Sig.nansum = op(
  aten('nansum(Tensor self, int[1]? dim=None, bool keepdim=False, *, ScalarType? dtype=None) -> Tensor', {
    forms: ['function', 'method', 'out'],
    forward(args) {
      const { self } = args;
      check(!self.dtype.is_complex, 'nansum on CPU does not support complex inputs');
      return sumOf({ ...args, self: self.dtype.is_floating_point ? withoutNaN(self) : self });
    },
    backward: { self: saving('self', (g, args) => spread(g, args).mul(args.self.isnan().logical_not())) },
  }),
);

function checkMeanType(name: string, dtype: DType, origin: 'Input' | 'Optional'): void {
  if (isFloatingOrComplex(dtype)) return;
  throw new RuntimeError(
    `${name}(): could not infer output dtype. ${origin} dtype must be either a floating point or complex dtype. ` +
      `Got: ${dtype.scalarName}`,
    wholeFloatHint(dtype),
  );
}

function meanOf(args: Totalling): Tensor {
  const { self, dim = null, keepdim = false, dtype } = args;
  const given = dtype ?? self.dtype;
  checkMeanType('mean', given, dtype ? 'Optional' : 'Input');
  const resultType = requestedType(args) ?? given;
  const total = reduce('sum', self, reducedDims(dim, self.ndim), keepdim, computeType(resultType));
  return castTo(total.div_(countOver(self.sizes, dim)), resultType);
}

export function meanBackward(g: Tensor, args: { self: Described; dim?: Shape | null }): Tensor {
  return spread(g, args).div(countOver(args.self.sizes, args.dim ?? null));
}

/** The mean of all elements, or along `dim`. */
export const mean: Sig.mean = op(
  aten('mean(Tensor self, *, ScalarType? dtype=None) -> Tensor', {
    forms: ['function', 'method', 'out'],
    forward: meanOf,
    backward: { self: meanBackward },
  }),
  aten('mean.dim(Tensor self, int[1]? dim, bool keepdim=False, *, ScalarType? dtype=None) -> Tensor', {
    forms: ['function', 'method', 'out'],
    node: 'MeanBackward1',
    forward: meanOf,
    backward: { self: meanBackward },
  }),
);

/** The mean of the elements that are not NaN. */
export const nanmean: Sig.nanmean = op(
  aten('nanmean(Tensor self, int[1]? dim=None, bool keepdim=False, *, ScalarType? dtype=None) -> Tensor', {
    forms: ['function', 'method', 'out'],
    forward({ self, dim, keepdim, dtype }) {
      check(
        isFloatingOrComplex(self.dtype),
        () => `nanmean(): expected input to have floating point or complex dtype but got ${self.dtype.scalarName}`,
      );
      if (dtype !== null) checkMeanType('nanmean', dtype, 'Optional');
      const count = self.isnan().logical_not_().sum(dim, keepdim);
      return self.nansum(dim, keepdim, { dtype }).div(count);
    },
  }),
);

const countNonzero = (self: Tensor, dims: Shape | null): Tensor => castTo(self, bool).sum(dims);

/** How many elements are not zero, in all or along `dim`. */
export const count_nonzero: Sig.count_nonzero = op(
  aten('count_nonzero(Tensor self, int? dim=None) -> Tensor', {
    forms: ['function', 'method'],
    forward: ({ self, dim }) => countNonzero(self, dim === null ? null : [dim]),
    backward: null,
  }),
  aten('count_nonzero.dim_IntList(Tensor self, int[] dim) -> Tensor', {
    forms: ['function', 'method'],
    forward: ({ self, dim }) => countNonzero(self, dim),
    backward: null,
  }),
);

/** The sum of a matrix's main diagonal. */
export const trace: Sig.trace = op(
  aten('trace(Tensor self) -> Tensor', {
    forms: ['function', 'method'],
    forward({ self }) {
      checkKernel('trace', self.dtype, isNumber);
      check(self.ndim === 2, () => `trace: expected a matrix, but got tensor with dim ${self.ndim}`);
      return self.diagonal().sum();
    },
    backward: { self: (g, { self }) => embedded(g, self.sizes, (whole) => whole.diagonal()) },
  }),
);
