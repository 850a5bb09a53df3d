// Ops that read or write whole slices along one dimension, named by a vector of indices.
import {
  type ScalarLike,
  type Shape,
  Tensor,
  bool,
  check,
  checkFits,
  checkIndex,
  checkKernel,
  checkNoOverlap,
  copyOf,
  formatShape,
  imagOf,
  int64,
  isReal,
  isRealNumber,
  sameShape,
  scalarEquals,
  scalarTensor,
  wrapDim,
} from '../../core/index.js';
import { type Described, type Sig, aten, op, saving } from '../../dispatch/index.js';
import { scaled } from '../pointwise/arithmetic.js';
import { checkInStorage } from '../views/strided.js';
import { checkApart, destination, putSlices, sizeAlong, takeSlices, withRank } from './access.js';
import { checkBounds, isIndexType, outOfBounds } from './bounds.js';
import { reduceBackward, reduceInto } from './combine.js';
import { checkScalarTensor, fillValue, warnIfExpanded } from './masked.js';

interface Write {
  readonly self: Tensor;
  readonly dim: number;
  readonly index: Tensor;
  readonly source: Tensor;
}

function checkInSelf(index: Tensor, size: number): void {
  checkBounds(index, 0, size, () => 'index out of range in self', checkIndex);
}

/** `index_select` with its checks. */
export function selectSlices(self: Tensor, dim: number, index: Tensor): Tensor {
  const at = wrapDim(dim, self.ndim);
  const [count, size] = [index.numel(), sizeAlong(self, at)];
  checkIndex(index.ndim <= 1, 'index_select(): Index is supposed to be a vector');
  check(
    self.ndim > 0 || count === 1,
    () => `index_select(): Index to scalar can have only 1 value, got ${count} value(s)`,
  );
  check(isIndexType(index.dtype), 'index_select(): Expected dtype int32 or int64 for index');
  if (self.ndim > 1 && count > 0 && (at === 1 || self.numel() === 0)) {
    check(size > 0, 'index_select(): self indexing axis dim should be positive');
    checkBounds(index, 0, size, (id) => `INDICES element is out of DATA bounds, id=${id} axis_dim=${size}`);
  } else checkInSelf(index, size);
  return takeSlices(self, at, index);
}

/** The slices along `dim` at the positions in `index`, in that order. */
export const index_select: Sig.index_select = op(
  aten('index_select(Tensor self, int dim, Tensor index) -> Tensor', {
    forms: ['function', 'method', 'out'],
    checkOut: ({ self, index }, out) => checkApart(out, self, index),
    forward: ({ self, dim, index }) => selectSlices(self, dim, index),
    backward: { self: saving('index', (g, { self, dim, index }) => g.new_zeros(self.sizes).index_add_(dim, index, g)) },
  }),
);

/** The checks of `index_add` and `index_reduce`, short of the index's bounds. Returns `dim` as a position. */
function checkAccumulation(name: string, { self, dim, index, source }: Write, target: Tensor | undefined): number {
  const at = wrapDim(dim, self.ndim);
  checkIndex(
    index.ndim <= 1,
    () =>
      `${name}_(): Index is supposed to be a vector, but got dim: ${index.ndim} with type: ${index.dtype.scalarName} ` +
      `and size: ${formatShape(index.sizes)}`,
  );
  check(
    isIndexType(index.dtype),
    () => `${name}_(): Expected dtype int32/int64 for index but got: ${index.dtype.scalarName}`,
  );
  check(
    self.dtype === source.dtype,
    () =>
      `${name}_(): self (${self.dtype.scalarName}) and source (${source.dtype.scalarName}) must have the same scalar type`,
  );
  check(
    at === 0 || at < source.ndim,
    () => `${name}_(): Indexing dim ${at} is out of bounds of the source tensor with dim ${source.ndim}`,
  );
  check(
    index.numel() === sizeAlong(source, at),
    () =>
      `${name}_(): Number of indices (${index.numel()}) should be equal to source.size(dim): (${source.size(at)}), for dim: ${at}`,
  );
  check(
    self.ndim === source.ndim && sameShape(self.sizes.toSpliced(at, 1), source.sizes.toSpliced(at, 1)),
    () =>
      'source tensor shape must match self tensor shape, excluding the specified dimension. ' +
      `Got self.shape = ${formatShape(self.sizes)} source.shape = ${formatShape(source.sizes)}`,
  );
  checkApart(target, index, source);
  return at;
}

/** The part of a gradient that belongs to the written slices. */
function ofSource(g: Tensor, dim: number, index: Tensor, source: Described): Tensor {
  return g.index_select(dim, index).reshape(source.sizes);
}

const forms = ['function', 'method', 'inplace', 'out'] as const;

/** Adds `alpha` times each slice of `source` to the slice that `index` names. Repeated indices accumulate. */
export const index_add: Sig.index_add = op(
  aten('index_add(Tensor self, int dim, Tensor index, Tensor source, *, Scalar alpha=1) -> Tensor', {
    forms,
    forward(args, target) {
      const { self, index, source, alpha } = args;
      const at = checkAccumulation('index_add', args, target);
      if (self.ndim > 1 && (self.numel() === 0 || index.numel() === 0)) return destination(self, target);
      const [size, isScaled] = [sizeAlong(self, at), !scalarEquals(alpha, 1)];
      checkFits(alpha, self.dtype);
      // PyTorch hands this case to scatter_add, and so has its wording.
      const isScatter = self.ndim > 1 && (at === 0 || at === self.ndim - 1) && index.dtype === int64 && !isScaled;
      if (isScatter) checkBounds(index, 0, size, outOfBounds(at, size));
      else checkInSelf(index, size);
      const values = isScaled ? source.mul(scalarTensor(alpha, self.dtype)) : source;
      return putSlices(destination(self, target), at, index, values, 'sum');
    },
    backward: {
      self: (g) => g,
      source: saving('index', (g, { dim, index, source, alpha }) => scaled(ofSource(g, dim, index, source), alpha)),
    },
  }),
);

/**
 * Takes the `'prod'`, `'mean'`, `'amax'` or `'amin'` of the slices of `source` that `index` sends to one place.
 * The slice already there counts unless `include_self` is false.
 */
export const index_reduce: Sig.index_reduce = op(
  aten(
    'index_reduce(Tensor self, int dim, Tensor index, Tensor source, str reduce, *, bool include_self=True) -> Tensor',
    {
      forms,
      forward(args, target) {
        const { self, index, source, reduce, include_self } = args;
        check(
          ['prod', 'mean', 'amax', 'amin'].includes(reduce),
          `index_reduce(): Expected reduce to be one of prod, mean, amax or amin but got ${reduce}.`,
        );
        const at = checkAccumulation('index_reduce', args, target);
        if (!include_self) {
          checkKernel('index_reduce_func_exclude_input_init', self.dtype, isRealNumber);
          checkFill(self, at, index.to(int64));
        }
        if (self.ndim <= 1) checkKernel('index_func_', self.dtype, isRealNumber);
        // PyTorch starts by selecting the first slice, which fails where there is none.
        if (self.ndim > 1 && index.numel() > 0) self.select(at, 0);
        checkInSelf(index, sizeAlong(self, at));
        if (reduce === 'amax' || reduce === 'amin')
          check(isReal(self.dtype), `${reduce.slice(1)}imum not implemented for complex tensors.`);
        return reduceInto(destination(self, target), source, args, (out, values, combine) =>
          putSlices(out, at, index, values, combine),
        );
      },
      backward: saving(['self', 'index', 'source', 'result'], (g, args) => {
        const { dim, index } = args;
        const [self, source] = reduceBackward(g, args, args.source, args.result, {
          read: (from) => from.index_select(dim, index),
          fill: (into, value) => into.index_fill(dim, index.to(int64), value),
          add: (into, values) => into.index_add(dim, index, values),
          multiply: (into, values) => into.index_reduce(dim, index, values, 'prod'),
        });
        return { self, source };
      }),
    },
  ),
);

/** PyTorch views `self` with one slice for each index, which fails first where `self` has no memory. */
function checkRestride(self: Tensor, dim: number, count: number): void {
  const { sizes, strides } = withRank(self);
  if (sizes[dim] === 0) checkInStorage(self, sizes.with(dim, count), strides.with(dim, 0), self.offset);
}

/** Replaces the slices that `index` names with those of `source`. */
export const index_copy: Sig.index_copy = op(
  aten('index_copy(Tensor self, int dim, Tensor index, Tensor source) -> Tensor', {
    forms,
    forward({ self, dim, index, source }, target) {
      const at = wrapDim(dim, self.ndim);
      const [count, size] = [index.numel(), sizeAlong(self, at)];
      checkApart(target, index, source);
      checkIndex(index.ndim < 2, () => `index_copy_(): Index should have dimension 1 or 0 (got ${index.ndim})`);
      checkIndex(
        source.ndim > 0 || count === 1,
        () => `index_copy_(): When source is scalar, index should have one element (got ${count})`,
      );
      checkIndex(
        source.ndim === self.ndim || source.ndim === 0 || self.ndim === 0,
        () =>
          'index_copy_(): When source and destination are not scalars, their dimensionality must match. ' +
          `Source dimensionality (${source.ndim}), destination dimensionality (${self.ndim})`,
      );
      check(
        index.dtype === int64,
        () => `index_copy_(): Expected a long tensor for index, but got ${index.dtype.scalarName}`,
      );
      check(
        self.dtype === source.dtype,
        () =>
          'index_copy_(): self and source expected to have the same dtype, but got ' +
          `(self) ${self.dtype.scalarName} and (source) ${source.dtype.scalarName}`,
      );
      const [to, from]: Shape[] = [self, source].map(({ sizes }) => sizes.toSpliced(at, 1));
      check(
        sameShape(to, from),
        () =>
          `index_copy_(): Source/destination tensor must have same slice shapes. Destination slice shape: ${to.join(' ')} ` +
          `at dimension ${at} and source slice shape: ${from.join(' ')} at dimension 0.`,
      );
      checkIndex(
        count === sizeAlong(source, at),
        () => `index_copy_(): Number of indices (${count}) should be equal to source.size(dim) (${source.size(at)})`,
      );
      checkRestride(self, at, count);
      if (source.numel() === 0) return destination(self, target);
      checkBounds(index, 0, size, (outside) => `index_copy_(): ${outOfBounds(at, size)(outside)}`, checkIndex);
      return putSlices(destination(self, target), at, index, source, 'replace');
    },
    backward: {
      self: saving('index', (g, { dim, index }) => g.index_fill(dim, index, 0)),
      source: saving('index', (g, { dim, index, source }) => ofSource(g, dim, index, source)),
    },
  }),
);

function checkFill(self: Tensor, dim: number, index: Tensor): void {
  const size = sizeAlong(self, dim);
  check(index.ndim <= 1, 'Index has to be a vector/scalar');
  checkRestride(self, dim, index.numel());
  if (!self.sizes.toSpliced(dim, 1).includes(0)) checkBounds(index, -size, size, outOfBounds(dim, size), checkIndex);
}

function fillSlices(self: Tensor, dim: number, index: Tensor, value: Tensor | ScalarLike, target?: Tensor): Tensor {
  checkIndex(index.dtype === int64, 'index_fill_(): Expected dtype int64 for index.');
  if (target !== undefined) checkNoOverlap(target, index);
  check(
    self.dtype.is_complex || (value instanceof Tensor ? !value.dtype.is_complex : imagOf(value) === 0),
    'index_fill_(): Converting complex Scalar to non-complex type is not supported',
  );
  const at = wrapDim(dim, self.ndim);
  checkFill(self, at, index);
  const filler = fillValue(value, self.dtype);
  const out = target ?? copyOf(self);
  warnIfExpanded('index_fill_', out);
  return self.numel() === 0 ? out : putSlices(out, at, index, filler, 'replace');
}

/** Fills the slices that `index` names with one value. */
export const index_fill: Sig.index_fill = op(
  aten('index_fill.int_Tensor(Tensor self, int dim, Tensor index, Tensor value) -> Tensor', {
    forms: ['function', 'method', 'inplace'],
    node: 'IndexFillBackward1',
    forward({ self, dim, index, value }, target) {
      checkScalarTensor('index_fill_', value);
      return fillSlices(self, dim, index, value, target);
    },
    backward: {
      self: saving('index', (g, { dim, index }) => g.index_fill(dim, index, 0)),
      value: saving('index', (g, { dim, index }) =>
        g.where(g.new_zeros(g.sizes, { dtype: bool }).index_fill_(dim, index, true), 0).sum(),
      ),
    },
  }),
  aten('index_fill.int_Scalar(Tensor self, int dim, Tensor index, Scalar value) -> Tensor', {
    forms: ['function', 'method', 'inplace'],
    forward: ({ self, dim, index, value }, target) => fillSlices(self, dim, index, value, target),
    backward: { self: saving('index', (g, { dim, index }) => g.index_fill(dim, index, 0)) },
  }),
);
