// Reductions that pick elements by their rank in sorted order.
import {
  type Tensor,
  check,
  checkKernel,
  float32,
  float64,
  formatDouble,
  int64,
  iota,
  isReal,
  isRealNumber,
  newTensor,
  scalarTensor,
  wrapDim,
} from '../../core/index.js';
import { type Overload, type Sig, aten, atenOf, op, saving } from '../../dispatch/index.js';
import { checkApart, gatherAlong, sizeAlong } from '../indexing/access.js';
import { sortedPositions } from '../sorting/sort.js';
import { runStarts } from '../sorting/unique.js';
import { chosen, chosenBackward, keptSizes, nonEmptyDim, shareEvenly } from './reduce.js';

const forms = ['function', 'method', 'out'] as const;

/** The `k`th smallest element along `dim`, counting from 1, and its index. */
export const kthvalue: Sig.kthvalue = op(
  aten('kthvalue(Tensor self, SymInt k, int dim=-1, bool keepdim=False) -> (Tensor values, Tensor indices)', {
    forms,
    checkOut: ({ self }, [values]) => checkApart(values, self),
    forward({ self, k, dim, keepdim }) {
      const at = nonEmptyDim('kthvalue()', self, dim);
      check(k >= 1 && k <= sizeAlong(self, at), `kthvalue(): selected number k out of range for dimension ${at}`);
      if (self.ndim === 0) return chosen(self, at, newTensor([], int64), keepdim);
      checkKernel('kthvalue_cpu', self.dtype, isRealNumber);
      return chosen(
        self,
        at,
        sortedPositions(self, at, false, k)
          .narrow(at, k - 1, 1)
          .contiguous(),
        keepdim,
      );
    },
    backward: chosenBackward,
  }),
);

/** Where the lower median lies along `dim`. Unless NaN is ignored, the first NaN stands in for it. */
function medianPositions(self: Tensor, dim: number, ignoresNaN: boolean): Tensor {
  const size = sizeAlong(self, dim);
  // NaN sorts last, so the count of numbers is the rank of the first NaN.
  const numbers = self.eq(self).sum(dim, true);
  const middle = (size - 1) >> 1;
  const ranks = ignoresNaN
    ? numbers.sub(1).floor_divide(2).masked_fill_(numbers.eq(0), middle)
    : numbers.masked_fill(numbers.eq(size), middle);
  return gatherAlong(sortedPositions(self, dim), dim, ranks);
}

function medianOverloads(name: 'median' | 'nanmedian'): Overload[] {
  const ignoresNaN = name === 'nanmedian';
  return [
    atenOf<{ self: Tensor }>(`${name}(Tensor self) -> Tensor`, {
      forms: ['function', 'method'],
      forward({ self }) {
        if (self.numel() === 0) return scalarTensor(NaN, self.dtype);
        checkKernel('median_cpu', self.dtype, isRealNumber);
        const flat = self.reshape(-1);
        return chosen(flat, 0, medianPositions(flat, 0, ignoresNaN), false)[0];
      },
      backward: { self: saving(['self', 'result'], shareEvenly) },
    }),
    atenOf<{ self: Tensor; dim: number; keepdim: boolean }, [Tensor, Tensor]>(
      `${name}.dim(Tensor self, int dim, bool keepdim=False) -> (Tensor values, Tensor indices)`,
      {
        forms,
        node: ignoresNaN ? 'NanmedianBackward1' : 'MedianBackward1',
        forward({ self, dim, keepdim }) {
          const at = nonEmptyDim('median()', self, dim);
          checkKernel('median_out', self.dtype, isRealNumber);
          return chosen(self, at, medianPositions(self, at, ignoresNaN), keepdim);
        },
        backward: chosenBackward,
      },
    ),
  ];
}

/** The median, in all or along `dim` with its index. Of two middle elements it is the lower, and any NaN makes it NaN. */
export const median: Sig.median = op(...medianOverloads('median'));

/** `median` of the elements that are not NaN. */
export const nanmedian: Sig.nanmedian = op(...medianOverloads('nanmedian'));

/** The commonest value along `dim`, the smallest of several, and the last index at which it stands. */
export const mode: Sig.mode = op(
  aten('mode(Tensor self, int dim=-1, bool keepdim=False) -> (Tensor values, Tensor indices)', {
    forms,
    forward({ self, dim, keepdim }) {
      const at = nonEmptyDim('mode()', self, dim);
      if (self.ndim === 0 || self.numel() === 0)
        return chosen(self, at, newTensor(keptSizes(self.sizes, [at]), int64), keepdim);
      checkKernel('mode_cpu', self.dtype, isReal);
      const order = sortedPositions(self, at);
      const ranks = iota(self.sizes[at]).view(self.sizes.map((size, each) => (each === at ? size : 1)));
      const runLengths = ranks.sub(runStarts(gatherAlong(self, at, order), at).cummax(at)[1]);
      return chosen(self, at, gatherAlong(order, at, runLengths.argmax(at, true)), keepdim);
    },
    backward: chosenBackward,
  }),
);

interface Quantile<Q> {
  readonly self: Tensor;
  readonly q: Q;
  readonly dim: number | null;
  readonly keepdim: boolean;
  readonly interpolation: string;
}

/** Reads sorted rows at ranks that need not be whole. */
function interpolated(sorted: Tensor, ranks: Tensor, interpolation: string): Tensor {
  const at = (whole: Tensor): Tensor => sorted.gather(1, whole.to(int64).expand(sorted.sizes[0], -1));
  if (interpolation === 'lower') return at(ranks.floor());
  if (interpolation === 'higher') return at(ranks.ceil());
  if (interpolation === 'nearest') return at(ranks.round());
  const [below, above] = [at(ranks.floor()), at(ranks.ceil())];
  return interpolation === 'midpoint' ? below.lerp(above, 0.5) : below.lerp(above, ranks.frac().to(sorted.dtype));
}

function quantileOf({ self, q, dim, keepdim, interpolation }: Quantile<Tensor>, ignoresNaN: boolean): Tensor {
  check(
    ['linear', 'lower', 'higher', 'midpoint', 'nearest'].includes(interpolation),
    `quantile() interpolation must be one of linear, lower, higher, midpoint or nearest, but got ${interpolation}`,
  );
  const at = wrapDim(dim ?? 0, self.ndim);
  check(self.numel() > 0, 'quantile() input tensor must be non-empty');
  check(q.ndim <= 1, 'quantile() q must be a scalar or 1D tensor');
  check(
    self.dtype === float32 || self.dtype === float64,
    'quantile() input tensor must be either float or double dtype',
  );
  check(self.dtype === q.dtype, 'quantile() q tensor must be same dtype as the input tensor');
  check(q.ge(0).logical_and_(q.le(1)).all().item(), 'quantile() q values must be in the range [0, 1]');

  const rows = dim === null || self.ndim === 0 ? self.reshape(1, -1) : self.movedim(at, -1).reshape(-1, self.sizes[at]);
  const last = rows.sizes[1] - 1;

  const [sorted] = rows.sort();
  // Ranks are float64, as in PyTorch, where a float32 0.3 of ten steps lies just above the third.
  const shares = q.to(float64).reshape(1, -1);
  const ranks = ignoresNaN ? shares.mul(rows.eq(rows).sum(1, true).sub_(1).clamp_min_(0)) : shares.mul(last);
  const found = interpolated(sorted, ranks, interpolation);
  // NaN sorts last.
  const largest = sorted.narrow(1, last, 1);
  const values = ignoresNaN ? found : largest.where(largest.isnan(), found);
  const isReduced = (each: number): boolean => dim === null || each === at;
  const sizes = self.sizes.flatMap((size, each) => (isReduced(each) ? (keepdim ? [1] : []) : [size]));
  return values.t().reshape([...q.sizes, ...sizes]);
}

function quantileOverloads(name: 'quantile' | 'nanquantile'): Overload[] {
  const ignoresNaN = name === 'nanquantile';
  const rest = "int? dim=None, bool keepdim=False, *, str interpolation='linear') -> Tensor";
  return [
    atenOf<Quantile<Tensor>>(`${name}(Tensor self, Tensor q, ${rest}`, {
      forms,
      forward: (args) => quantileOf(args, ignoresNaN),
    }),
    atenOf<Quantile<number>>(`${name}.scalar(Tensor self, float q, ${rest}`, {
      forms,
      forward(args) {
        const { self, q } = args;
        check(q >= 0 && q <= 1, `quantile() q must be in the range [0, 1] but got ${formatDouble(q)}`);
        return quantileOf({ ...args, q: scalarTensor(q, self.dtype) }, ignoresNaN);
      },
    }),
  ];
}

/**
 * The value below which a share `q` of the elements lie, in all or along `dim`. Between two elements, `interpolation`
 * is `'linear'`, `'lower'`, `'higher'`, `'midpoint'` or `'nearest'`. A vector `q` adds a first dimension.
 */
export const quantile: Sig.quantile = op(...quantileOverloads('quantile'));

/** `quantile` of the elements that are not NaN. */
export const nanquantile: Sig.nanquantile = op(...quantileOverloads('nanquantile'));
