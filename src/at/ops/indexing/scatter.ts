import {
  type Combine,
  type ScalarLike,
  type Tensor,
  check,
  checkFits,
  checkKernel,
  checkNoPartialOverlap,
  contiguousStrides,
  formatShape,
  isNumber,
  isReal,
  range,
  sameShape,
  scalarTensor,
  viewOf,
  wrapDim,
} from '../../core/index.js';
import { type Sig, aten, op, saving } from '../../dispatch/index.js';
import { noDerivative } from '../pointwise/slopes.js';
import { runSparse } from '../sparse.js';
import { checkApart, destination, gatherAlong, scatterAlong, sizeAlong, withRank } from './access.js';
import { checkBounds, firstOutside, isIndexType, outOfBounds } from './bounds.js';
import { combineOf, reduceBackward, reduceInto } from './combine.js';

interface Indexed {
  readonly self: Tensor;
  readonly dim: number;
  readonly index: Tensor;
}

const rankOf = (tensor: Tensor): number => tensor.ndim || 1;

function checkIndexType(name: string, index: Tensor): void {
  check(index.numel() === 0 || isIndexType(index.dtype), `${name}(): Expected dtype int32/int64 for index`);
}

/** A dimension, other than `freeDim`, along which `index` is longer than `tensor`. */
function longerDim(index: Tensor, tensor: Tensor, freeDim = -1): number | undefined {
  return range(rankOf(index)).find(
    (dim) => dim !== freeDim && sizeAlong(index, dim) > (tensor.ndim > 0 ? tensor.size(dim) : 1),
  );
}

function checkElementBounds(index: Tensor, dim: number, size: number): void {
  if (firstOutside(index, 0, size) === undefined) return;
  // Of several bad indices, name the one that PyTorch meets first: it runs along `dim` or a longer inner dimension.
  const { sizes } = withRank(index);
  const order = range(sizes.length).filter((other) => other !== dim);
  const inner = order.findLastIndex((other) => sizes[other] > 1);
  const isInnermost = dim === sizes.length - 1 || inner < 0 || sizes[order[inner]] < sizes[dim];
  const visited = withRank(index).permute(order.toSpliced(isInnermost ? order.length : inner, 0, dim));
  checkBounds(visited, 0, size, outOfBounds(dim, size));
}

/** Picks one element along `dim` for each element of `index`: with `dim` 0, `out[i][j] = input[index[i][j]][j]`. */
export const gather: Sig.gather = op(
  aten('gather(Tensor self, int dim, Tensor index, *, bool sparse_grad=False) -> Tensor', {
    forms: ['function', 'method', 'out'],
    checkOut({ self, index }, out) {
      checkApart(out, self);
      const resized = sameShape(out.sizes, index.sizes)
        ? out
        : viewOf(out, index.sizes, contiguousStrides(index.sizes));
      checkNoPartialOverlap(resized, index);
    },
    forward({ self, dim, index }) {
      const at = wrapDim(dim, self.ndim);
      checkIndexType('gather', index);
      if (index.numel() > 0) {
        check(rankOf(index) === rankOf(self), 'Index tensor must have the same number of dimensions as input tensor');
        const longer = longerDim(index, self, at);
        check(
          longer === undefined,
          () =>
            `Size does not match at dimension ${longer} expected index ${formatShape(index.sizes)} to be no larger ` +
            `than self ${formatShape(self.sizes)} apart from dimension ${at}`,
        );
        checkElementBounds(index, at, sizeAlong(self, at));
      }
      return gatherAlong(self, at, index);
    },
    backward: {
      self: saving('index', (g, { self, dim, index, sparse_grad }) => {
        if (sparse_grad) return runSparse('_gather_sparse_backward', { sizes: self.sizes, dim, index, grad: g });
        return g.new_zeros(self.sizes).scatter_add_(dim, index, g);
      }),
    },
  }),
);

/** The checks of every scatter, short of the index's bounds. Returns `dim` as a position. */
function checkScatter({ self, dim, index }: Indexed, src: Tensor | null, target: Tensor | undefined): number {
  const at = wrapDim(dim, self.ndim);
  checkIndexType('scatter', index);
  check(src === null || src.dtype === self.dtype, 'scatter(): Expected self.dtype to be equal to src.dtype');
  if (index.numel() > 0) {
    check(rankOf(index) === rankOf(self), 'Index tensor must have the same number of dimensions as self tensor');
    const longer = longerDim(index, self, at) ?? longerDim(index, src ?? index);
    check(
      src === null || rankOf(index) === rankOf(src),
      'Index tensor must have the same number of dimensions as src tensor',
    );
    check(
      longer === undefined,
      () =>
        `Expected index ${formatShape(index.sizes)} to be no larger than self ${formatShape(self.sizes)} apart from ` +
        `dimension ${at}${src ? ` and to be no larger size than src ${formatShape(src.sizes)}` : ''}`,
    );
  }
  checkApart(target, index, src);
  return at;
}

function combineOfScatter(reduce: string | undefined): Combine {
  if (reduce === undefined) return 'replace';
  check(reduce === 'add' || reduce === 'multiply', 'reduce argument must be either add or multiply.');
  return reduce === 'add' ? 'sum' : 'prod';
}

function scatterTensor(args: Indexed & { src: Tensor; reduce?: string }, target: Tensor | undefined): Tensor {
  const { self, index, src, reduce } = args;
  const at = checkScatter(args, src, target);
  const combine = combineOfScatter(reduce);
  checkElementBounds(index, at, sizeAlong(self, at));
  return scatterAlong(destination(self, target), at, index, src, combine);
}

function scatterValue(args: Indexed & { value: ScalarLike; reduce?: string }, target: Tensor | undefined): Tensor {
  const { self, index, value, reduce } = args;
  const at = checkScatter(args, null, target);
  const combine = combineOfScatter(reduce);
  if (index.numel() > 0) checkFits(value, self.dtype);
  checkElementBounds(index, at, sizeAlong(self, at));
  return scatterAlong(destination(self, target), at, index, scalarTensor(value, self.dtype), combine);
}

const forms = ['function', 'method', 'inplace', 'out'] as const;

/**
 * The inverse of `gather`: writes `src`, or one value, at the places that `index` names along `dim`.
 * With `reduce`, which is `'add'` or `'multiply'`, it combines with what is there.
 */
export const scatter: Sig.scatter = op(
  aten('scatter.src(Tensor self, int dim, Tensor index, Tensor src) -> Tensor', {
    forms,
    forward: scatterTensor,
    backward: {
      self: saving('index', (g, { dim, index }) => g.scatter(dim, index, 0)),
      index: null,
      src: saving('index', (g, { dim, index }) => g.gather(dim, index)),
    },
  }),
  aten('scatter.reduce(Tensor self, int dim, Tensor index, Tensor src, *, str reduce) -> Tensor', {
    forms,
    forward: scatterTensor,
    backward: noDerivative('scatter'),
  }),
  aten('scatter.value(Tensor self, int dim, Tensor index, Scalar value) -> Tensor', {
    forms,
    node: 'ScatterBackward1',
    forward: scatterValue,
    backward: { self: saving('index', (g, { dim, index }) => g.scatter(dim, index, 0)) },
  }),
  aten('scatter.value_reduce(Tensor self, int dim, Tensor index, Scalar value, *, str reduce) -> Tensor', {
    forms,
    forward: scatterValue,
    backward: noDerivative('scatter'),
  }),
);

/** `scatter` that adds to what is there, so that repeated indices accumulate. */
export const scatter_add: Sig.scatter_add = op(
  aten('scatter_add(Tensor self, int dim, Tensor index, Tensor src) -> Tensor', {
    forms,
    forward: (args, target) => scatterTensor({ ...args, reduce: 'add' }, target),
    backward: { self: (g) => g, index: null, src: saving('index', (g, { dim, index }) => g.gather(dim, index)) },
  }),
);

/**
 * `scatter` that takes the `'sum'`, `'prod'`, `'mean'`, `'amax'` or `'amin'` of all that meets in one place.
 * The value already there counts unless `include_self` is false.
 */
export const scatter_reduce: Sig.scatter_reduce = op(
  aten(
    'scatter_reduce.two(Tensor self, int dim, Tensor index, Tensor src, str reduce, *, bool include_self=True) -> Tensor',
    {
      forms,
      forward(args, target) {
        const { self, index, src, reduce } = args;
        const at = checkScatter(args, src, target);
        const combine = combineOf(reduce);
        if (index.numel() > 0) {
          if (reduce === 'mean') checkKernel('scatter_gather_tensor_cpu_reduce_mean', self.dtype, isNumber);
          if (combine === 'max' || combine === 'min')
            checkKernel(`scatter_gather_tensor_cpu_reduce_a${combine}`, self.dtype, isReal);
        }
        checkElementBounds(index, at, sizeAlong(self, at));
        return reduceInto(destination(self, target), src, args, (out, values, how) =>
          scatterAlong(out, at, index, values, how),
        );
      },
      backward: saving(['self', 'index', 'src', 'result'], (g, args) => {
        const { dim, index } = args;
        const [self, src] = reduceBackward(g, args, args.src, args.result, {
          read: (from) => from.gather(dim, index),
          fill: (into, value) => into.scatter(dim, index, value),
          add: (into, values) => into.scatter_add(dim, index, values),
          multiply: (into, values) => into.scatter_reduce(dim, index, values, 'prod'),
        });
        return { self, src };
      }),
    },
  ),
);
