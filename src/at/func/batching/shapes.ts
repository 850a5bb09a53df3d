// Rules for pointwise ops, views, ops along dimensions, and indexing.
import {
  type DType,
  Flag,
  type Shape,
  type Tensor,
  bool,
  contiguous_format,
  inferShape,
  isIntegral,
  range,
  spanOf,
  wrapDim,
} from '../../core/index.js';
import type { Arguments } from '../../dispatch/signature.js';
import { arange } from '../../ops/creation/ranges.js';
import { index, isMask } from '../../ops/subscripts/advanced.js';
import { type Striding, aliasView, checkWithinSelf } from '../../ops/views/strided.js';
import type { Batch, Rule, Rules } from './batch.js';
import { overExamples } from './examples.js';

const hasPlainFormat = ({ memory_format }: Arguments): boolean => !String(memory_format).includes('channels_last');

export const pointwise: Rule = (batch, args) => {
  const { tensors } = batch;
  const typed = tensors.filter(({ flags, dtype }) => !(flags & Flag.wrappedNumber) && dtype !== bool);
  // A 0-d example yields in promotion, and a stack of them would not.
  const promotes = typed.some(
    (one) => one.ndim === 0 && batch.has(one) && typed.some(({ dtype }) => dtype !== one.dtype),
  );
  if (promotes || !hasPlainFormat(args)) return undefined;
  const rank = Math.max(...tensors.map(({ ndim }) => ndim));
  return batch.together(() => batch.call(batch.mapTensors((one) => (batch.has(one) ? batch.aligned(one, rank) : one))));
};

const DIMS = ['dim', 'dims', 'dim0', 'dim1', 'dim2', 'dimension'];

/** The arguments that name dimensions, moved past the batch's. Null if there are none, or one is out of range. */
function shiftedDims(args: Arguments, rank: number): Arguments | null {
  const given = DIMS.filter((name) => name in args).map(
    (name) => [name, args[name]] as [string, number | Shape | null],
  );
  const all = given.flatMap(([, dims]) => dims);
  if (all.length === 0 || all.some((dim) => dim === null || dim < -rank || dim >= rank)) return null;
  const shift = (dim: number): number => (dim < 0 ? dim : dim + 1);
  return Object.fromEntries(
    given.map(([name, dims]) => [name, typeof dims === 'number' ? shift(dims) : dims?.map(shift)]),
  );
}

/** For an op whose tensors have one rank, and whose dimensions count in `added` more. */
const alongDims =
  (added = 0): Rule =>
  (batch, args) => {
    const { ndim } = batch.self;
    const dims = shiftedDims(args, ndim + added);
    return dims && batch.tensors.every((one) => one.ndim === ndim) ? batch.callStacked(dims) : undefined;
  };

/** A reduction with no list of dimensions takes them all. */
const reducing: Rule = (batch, args) => {
  const takesList = batch.overload.schema.parameters.some(({ name, type }) => name === 'dim' && type.includes('['));
  const isWhole = takesList && !(args.dim as Shape | null)?.length;
  return alongDims()(batch, isWhole ? { dim: range(batch.self.ndim) } : args);
};

/** For a reduction with an overload that has no `dim`. */
const wholeOr =
  (reduce: (rows: Tensor, args: Arguments) => Tensor): Rule =>
  (batch, args) => {
    const { self, size } = batch;
    if ('dim' in args || self.numel() === 0) return reducing(batch, args);
    return batch.together(() => reduce(batch.stacked(self).reshape(size, self.numel()), args));
  };

const withIndex: Rule = (batch, args) => {
  const dims = shiftedDims(args, batch.self.ndim);
  const values = (args.source ?? args.value) as Tensor | undefined;
  const source = 'source' in args ? values : undefined;
  if (!dims || batch.has(args.index) || (source ? source.ndim !== batch.self.ndim : batch.has(values)))
    return undefined;
  return batch.together(() =>
    batch.call({ self: batch.stacked(batch.self), ...dims, ...(source && { source: batch.stacked(source) }) }),
  );
};

const sized: Rule<{ size: Shape }> = (batch, { size }) => batch.callStacked({ size: [batch.size, ...size] });

const viewed: Rule<{ size?: Shape }> = (batch, { size }) => {
  if (size === undefined) return batch.self.ndim > 0 ? batch.callStacked() : viewOfScalar(batch);
  return sized(batch, { size: inferShape(size, batch.self.numel()) });
};

/** A 0-d example has no dimension to name. One call checks the arguments, and the view is the whole tensor. */
function viewOfScalar(batch: Batch): unknown {
  return batch.together(() => {
    const stacked = batch.stacked(batch.self);
    const { dtype } = batch.call({ self: stacked.new_empty([]) }) as Tensor;
    return dtype === stacked.dtype ? aliasView(stacked) : stacked.view(dtype);
  });
}

const reordering: Rule = (batch, args) => (batch.self.ndim === 0 ? viewOfScalar(batch) : alongDims()(batch, args));

/** Whether `as_strided` would read other examples, whose elements lie among this one's. */
function mixesExamples({ self, size, stride, storage_offset }: Striding, gap: number, count: number): boolean {
  if (gap === 0 || gap >= spanOf(self.sizes, self.strides)) return false;
  const period = gap * count;
  const start = ((storage_offset ?? self.offset) - self.offset) % period;
  const withinPeriod = stride.map((step) => step % period);
  return start + spanOf(size, withinPeriod) > gap;
}

const strided: Rule<Striding> = (batch, args) => {
  checkWithinSelf(args, 'vmap');
  return batch.together(() => {
    const { self, size, stride, storage_offset } = args;
    const given = batch.stacked(self);
    const stacked = mixesExamples(args, given.strides[0], batch.size) ? given.contiguous() : given;
    const offset = (storage_offset ?? self.offset) - self.offset + stacked.offset;
    return stacked.as_strided([batch.size, ...size], [stacked.strides[0], ...stride], offset);
  });
};

/** The strides count in a storage that holds one example. */
const scattered: Rule<{ self: Tensor; storage_offset: number | null }> = (batch, { self, storage_offset }) =>
  overExamples(batch, (one) =>
    batch.call({
      ...one,
      self: (one.self as Tensor).clone(contiguous_format),
      storage_offset: (storage_offset ?? self.offset) - self.offset,
    }),
  );

/** Each example's own position joins the index tensors, which brings the dimensions that they make to the front. */
const indexed: Rule<{ self: Tensor; indices: readonly (Tensor | null)[] }> = (batch, { self, indices }) => {
  const given = indices.filter((one) => one !== null);
  if (given.length === 0 || indices.length > self.ndim || given.some(isMask)) return undefined;
  const rank = Math.max(...given.map(({ ndim }) => ndim));
  const first = indices.indexOf(given[0]);
  const areAdjacent = !indices.slice(first, first + given.length).includes(null);
  return batch.together(() => {
    const positions = arange(batch.size).view([batch.size, ...Array(rank).fill(1)]);
    const aligned = indices.map((one) => (one && batch.has(one) ? batch.aligned(one, rank) : one));
    const picked = index(batch.stacked(self), [positions, ...aligned]);
    const made = range(rank).map((dim) => dim + 1);
    return areAdjacent && first > 0
      ? picked.movedim(
          made,
          made.map((dim) => dim + first),
        )
      : picked;
  });
};

const embedded: Rule<{ weight: Tensor; indices: Tensor; padding_idx: number; scale_grad_by_freq: boolean }> = (
  batch,
  { weight, indices, padding_idx, scale_grad_by_freq },
) => {
  if (scale_grad_by_freq || weight.ndim !== 2 || !isIntegral(indices.dtype)) return undefined;
  if (!batch.has(weight)) return batch.together(() => batch.call({ indices: batch.stacked(indices) }));
  // A subscript would take a negative index from the end, where `gather` refuses it.
  const rows = weight.gather(0, indices.long().reshape(-1, 1).expand(indices.numel(), weight.size(1)));
  const found = rows.view([...indices.sizes, weight.size(1)]);
  return padding_idx < 0 ? found : found.where(indices.ne(padding_idx).unsqueeze(-1), found.detach());
};

/** For an op on the last `rank` dimensions of its one tensor. */
const trailing =
  (rank: number | ((args: never) => number)): Rule =>
  (batch, args) =>
    batch.self.ndim >= (typeof rank === 'number' ? rank : rank(args as never)) ? batch.callOnSelf() : undefined;

export const SHAPE_RULES: Rules = {
  'alias detach clone _to_copy _conj _neg_view frexp zero empty_like zeros_like ones_like full_like': pointwise,
  'fill masked_fill': (batch: Batch, args: Arguments) => (batch.has(args.value) ? undefined : pointwise(batch, args)),
  copy: (batch: Batch, { self, src }: { self: Tensor; src: Tensor }) =>
    src.ndim > self.ndim
      ? undefined
      : batch.together(() => batch.call({ self: batch.stacked(self), src: batch.aligned(src, self.ndim) })),

  'new_empty new_zeros new_ones new_full': sized,
  'view _unsafe_view': viewed,
  expand: (batch: Batch, { self, size }: { self: Tensor; size: Shape }) =>
    size.length < self.ndim || size.slice(0, size.length - self.ndim).includes(-1)
      ? undefined
      : batch.together(() => batch.aligned(self, size.length).expand([batch.size, ...size])),
  permute: (batch: Batch, { self, dims }: { self: Tensor; dims: Shape }) =>
    dims.length === self.ndim
      ? batch.callStacked({ dims: [0, ...dims.map((dim) => wrapDim(dim, self.ndim) + 1)] })
      : undefined,
  t: ({ self }: Batch) => (self.ndim > 2 ? undefined : self.transpose(0, -1)),
  transpose: reordering,
  squeeze: (batch: Batch, args: Arguments) => {
    const dim = args.dim ?? range(batch.self.ndim);
    if ([dim].flat().length === 0) return aliasView(batch.self);
    return 'dim' in args ? reordering(batch, args) : batch.self.squeeze(dim as Shape);
  },
  as_strided: strided,
  as_strided_scatter: scattered,
  view_as_real: trailing(0),
  view_as_complex: trailing(1),

  'unsqueeze stack diag_embed': alongDims(1),
  'select slice diagonal unfold split split_with_sizes unbind cat flip roll glu gather scatter scatter_add scatter_reduce':
    alongDims(),
  '_softmax _log_softmax _safe_softmax cumsum cumprod cummax cummin logcumsumexp sort argsort topk': alongDims(),
  '_fft_c2c _fft_c2r _fft_r2c': alongDims(),
  'amax amin aminmax argmax argmin logsumexp nansum var std var_mean std_mean linalg_vector_norm': reducing,
  'kthvalue median nanmedian mode count_nonzero': reducing,
  sum: wholeOr((rows, { dtype }) => rows.sum(1, { dtype: dtype as DType })),
  mean: wholeOr((rows, { dtype }) => rows.mean(1, { dtype: dtype as DType })),
  prod: wholeOr((rows, { dtype }) => rows.prod(1, { dtype: dtype as DType })),
  all: wholeOr((rows) => rows.all(1)),
  any: wholeOr((rows) => rows.any(1)),
  max: (batch: Batch, args: Arguments) => ('other' in args ? undefined : wholeOr((rows) => rows.amax(1))(batch, args)),
  min: (batch: Batch, args: Arguments) => ('other' in args ? undefined : wholeOr((rows) => rows.amin(1))(batch, args)),

  'index_select index_add index_copy index_fill': withIndex,
  index: indexed,
  embedding: embedded,
  one_hot: (batch: Batch, { num_classes }: { num_classes: number }) =>
    num_classes < 0 ? undefined : batch.callOnSelf(),
  constant_pad_nd: trailing(({ pad }: { pad: Shape }) => pad.length / 2),
  'tril triu linalg_inv_ex linalg_det linalg_slogdet linalg_cholesky_ex linalg_qr _linalg_eigh _linalg_svd':
    trailing(2),
};
