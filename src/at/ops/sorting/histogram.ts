import {
  type DType,
  type Shape,
  type Tensor,
  bool,
  castTo,
  check,
  checkKernel,
  computeType,
  float32,
  float64,
  formatDouble,
  formatShape,
  int64,
  isFloating,
  newTensor,
  numbersOf,
  numelOf,
  sameShape,
  scalarTensor,
  toNumber,
} from '../../core/index.js';
import { type Sig, aten, atenOf, op } from '../../dispatch/index.js';
import { linspace } from '../creation/spaced.js';
import { noDerivative } from '../pointwise/slopes.js';
import { tally } from './bincount.js';
import { insertionPoints } from './search.js';

function checkBinCount(count: number, dim: number): void {
  check(count > 0, `torch.histogram(): bins must be > 0, but got ${count} for dimension ${dim}`);
}

/** `tally` of the elements that are `inside`. The others go to a spare bin, so that no shape depends on values. */
function tallyInside(bins: Tensor, inside: Tensor, count: number, weights: Tensor | null, dtype: DType): Tensor {
  const totals = tally(bins.where(inside, count), count + 1, weights, weights === null ? int64 : computeType(dtype));
  return castTo(totals.narrow(0, 0, count), dtype);
}

/** Counts the elements in `bins` equal bins from `min` to `max`. Where those two are equal, the data set the range. */
export const histc: Sig.histc = op(
  aten('histc(Tensor self, int bins=100, Scalar min=0, Scalar max=0) -> Tensor', {
    forms: ['function', 'method', 'out'],
    forward({ self, bins, min, max }) {
      checkBinCount(bins, 0);
      let [low, high] = [toNumber(min), toNumber(max)];
      if (low === high && self.numel() > 0) [low, high] = self.aminmax().map((extreme) => Number(extreme.item()));
      if (low === high) [low, high] = [low - 1, high + 1];
      check(
        Number.isFinite(low) && Number.isFinite(high),
        () => `torch.histc: range of [${formatDouble(low)}, ${formatDouble(high)}] is not finite`,
      );
      check(low < high, 'torch.histc: max must be larger than min');
      checkKernel('linspace_cpu', self.dtype, (dtype) => dtype !== bool);
      checkKernel('histogram_cpu', self.dtype, isFloating);
      const values = self.reshape(-1);
      const [left, right] = [low, high].map((edge) => scalarTensor(edge, self.dtype));
      const positions = values
        .sub(left)
        .mul_(bins)
        .div_(right.sub(left))
        .to(int64)
        .clamp_(0, bins - 1);
      return tallyInside(positions, values.ge(left).logical_and_(values.le(right)), bins, null, self.dtype);
    },
    backward: null,
  }),
);

/** The edges of equal bins for each coordinate of the points, across `range` or else across the data. */
function evenEdges(points: Tensor, counts: Shape, range: readonly number[] | null): Tensor[] {
  const rank = points.size(-1);
  let limits = range ?? Array.from({ length: 2 * rank }, (_, position) => position % 2);
  check(
    limits.length === 2 * rank,
    `torch.histogramdd: for a ${rank}-dimensional histogram range should have ${2 * rank} elements, but got ${limits.length}`,
  );
  if (range === null && points.numel() > 0) {
    checkKernel('histogramdd', points.dtype, (dtype) => dtype === float32 || dtype === float64);
    const extremes = points.reshape(-1, rank).aminmax({ dim: 0 }).map(numbersOf);
    limits = limits.map((_, position) => extremes[position % 2][position >> 1]);
  }
  const spans = Array.from({ length: rank }, (_, dim) => {
    const [low, high] = limits.slice(2 * dim);
    const [from, to] = [low, high].map(formatDouble);
    check(
      Number.isFinite(low) && Number.isFinite(high),
      `torch.histogramdd: dimension ${dim}'s range [${from}, ${to}] is not finite`,
    );
    check(
      low <= high,
      `torch.histogramdd: min should not exceed max, but got min ${from} max ${to} for dimension ${dim}`,
    );
    return low === high ? [low - 0.5, high + 0.5] : [low, high];
  });
  check(counts.length === rank, 'histogramdd: The size of bins must be equal to the innermost dimension of the input.');
  return spans.map(([low, high], dim) => linspace(low, high, counts[dim] + 1, { dtype: points.dtype }));
}

function checkEdges(points: Tensor, edges: readonly Tensor[]): void {
  const rank = points.size(-1);
  check(
    edges.length === rank,
    `torch.histogramdd: expected ${rank} sequences of bin edges for a ${rank}-dimensional histogram but got ${edges.length}`,
  );
  edges.forEach((edge, dim) => {
    check(
      edge.dtype === points.dtype,
      'torch.histogramdd: input tensor and bins tensors should have the same dtype, but got input with dtype ' +
        `${points.dtype.cppName} and bins for dimension ${dim} with dtype ${edge.dtype.cppName}`,
    );
    const where = `in the bins tensor for dimension ${dim}`;
    check(
      edge.ndim === 1,
      `torch.histogramdd: bins tensor should have one dimension, but got ${edge.ndim} dimensions ${where}`,
    );
    check(
      edge.numel() > 0,
      `torch.histogramdd: bins tensor should have at least 1 element, but got 0 elements ${where}`,
    );
  });
}

function checkWeight(points: Tensor, weight: Tensor): void {
  check(
    weight.dtype === points.dtype,
    'torch.histogramdd: if weight tensor is provided, input tensor and weight tensor should have the same dtype, ' +
      `but got input(${points.dtype.cppName}), and weight(${weight.dtype.cppName})`,
  );
  check(
    sameShape(points.sizes.slice(0, -1), weight.ndim > 0 ? weight.sizes : [1]),
    'torch.histogramdd: if weight tensor is provided it should have the same shape as the input tensor excluding its ' +
      `innermost dimension, but got input with shape ${formatShape(points.sizes)} and weight with shape ${formatShape(weight.sizes)}`,
  );
}

interface Histogram<Bins> {
  readonly self: Tensor;
  readonly bins: Bins;
  readonly range?: readonly number[] | null;
  readonly weight: Tensor | null;
  readonly density: boolean;
}

function countPoints({ self: points, bins: edges, weight, density }: Histogram<readonly Tensor[]>): Tensor {
  checkEdges(points, edges);
  if (weight !== null) checkWeight(points, weight);
  const sizes = edges.map((edge) => edge.numel() - 1);
  sizes.forEach(checkBinCount);
  checkKernel('histogram_cpu', points.dtype, isFloating);
  const rows = points.reshape(numelOf(points.sizes.slice(0, -1)), sizes.length);
  const bins = newTensor([rows.sizes[0]], int64);
  const inside = bins.new_full(bins.sizes, sizes.length > 0, { dtype: bool });
  edges.forEach((edge, dim) => {
    const values = rows.select(1, dim);
    inside.logical_and_(values.ge(edge.select(0, 0))).logical_and_(values.le(edge.select(0, -1)));
    // The last bin alone includes its right edge.
    bins.mul_(sizes[dim]).add_(
      insertionPoints(edge, values, true)
        .sub_(1)
        .clamp_(0, sizes[dim] - 1),
    );
  });
  const counts = tallyInside(bins, inside, numelOf(sizes), weight?.reshape(-1) ?? null, points.dtype).view(sizes);
  if (!density) return counts;
  const widths = edges.map((edge, dim) => edge.diff().view(sizes.map((size, each) => (each === dim ? size : 1))));
  return widths.reduce((quotient, width) => quotient.div_(width), counts.div(counts.sum()));
}

function withEdges(args: Histogram<number | Shape | readonly Tensor[]>): [Tensor, Tensor[]] {
  const { self, bins, range = null } = args;
  const given: readonly (number | Tensor)[] = typeof bins === 'number' ? Array(self.size(-1)).fill(bins) : bins;
  check(self.ndim >= 2, 'torch.histogramdd: input tensor should have at least 2 dimensions');
  const edges = given.every((one) => typeof one === 'number')
    ? evenEdges(self, given, range)
    : (given as Tensor[]).map((edge) => edge.clone());
  return [countPoints({ ...args, bins: edges }), edges];
}

function ofVector(args: Histogram<number | Tensor>): [Tensor, Tensor] {
  const { self, bins, weight } = args;
  if (typeof bins === 'number') checkBinCount(bins, 0);
  const [counts, [edges]] = withEdges({
    ...args,
    self: self.reshape(self.numel(), 1),
    bins: typeof bins === 'number' ? bins : [bins],
    weight: weight?.reshape(-1) ?? null,
  });
  return [counts, edges];
}

/**
 * Counts, or weighs, the elements in each bin, and returns the bins' edges too. `bins` is those edges, or a number of
 * equal bins across `range`. With `density` the result integrates to 1.
 */
export const histogram: Sig.histogram = op(
  aten(
    'histogram.bins_tensor(Tensor self, Tensor bins, *, Tensor? weight=None, bool density=False) -> (Tensor hist, Tensor bin_edges)',
    { forms: ['function', 'method', 'out'], forward: ofVector, backward: noDerivative('histogram') },
  ),
  aten(
    'histogram.bin_ct(Tensor self, int bins=100, *, float[]? range=None, Tensor? weight=None, bool density=False) -> (Tensor hist, Tensor bin_edges)',
    { forms: ['function', 'method', 'out'], forward: ofVector, backward: noDerivative('histogram') },
  ),
);

/** `histogram` of points whose coordinates lie along the last dimension. */
export const histogramdd: Sig.histogramdd = op(
  ...['.TensorList_bins(Tensor self, Tensor[]', '(Tensor self, int[]', '.int_bins(Tensor self, int'].map((start) =>
    atenOf(
      `histogramdd${start} bins, float[]? range=None, Tensor? weight=None, bool density=False) -> (Tensor hist, Tensor[] bin_edges)`,
      { forward: withEdges, backward: noDerivative('_histogramdd_from_bin_cts') },
    ),
  ),
);

const BY_COUNTS = 'Tensor self, int[] bins, *, float[]? range=None, Tensor? weight=None, bool density=False';
const STAGE = { forms: [], backward: null } as const;

/** The edges that `histogramdd` returns. */
export const _histogramdd_bin_edges: Sig._histogramdd_bin_edges = op(
  aten(`_histogramdd_bin_edges(${BY_COUNTS}) -> Tensor[]`, {
    ...STAGE,
    forward: ({ self, bins, range }) => evenEdges(self, bins, range),
  }),
);

/** The counts that `histogramdd` returns for numbers of bins. */
export const _histogramdd_from_bin_cts: Sig._histogramdd_from_bin_cts = op(
  aten(`_histogramdd_from_bin_cts(${BY_COUNTS}) -> Tensor`, { ...STAGE, forward: (args) => withEdges(args)[0] }),
);

/** The counts that `histogramdd` returns for given edges. */
export const _histogramdd_from_bin_tensors: Sig._histogramdd_from_bin_tensors = op(
  aten(
    '_histogramdd_from_bin_tensors(Tensor self, Tensor[] bins, *, Tensor? weight=None, bool density=False) -> Tensor',
    {
      ...STAGE,
      forward: (args) => withEdges(args)[0],
    },
  ),
);
