import {
  type Mixing,
  type Tensor,
  bfloat16,
  castTo,
  check,
  checkImplemented,
  checkValue,
  computeType,
  copyOf,
  float16,
  float32,
  float64,
  formatSize,
  fromNumbers,
  int32,
  int64,
  iota,
  newTensor,
  numbersOf,
  prims,
  promoteTypes,
  range,
  sameShape,
  typeString,
  warn,
} from '../../core/index.js';
import { type Sig, alias, aten, op, python } from '../../dispatch/index.js';
import { arange } from '../creation/ranges.js';
import { type LinearMap, applyMap } from '../resampling/linear-map.js';
import { runStarts } from '../sorting/unique.js';
import { putSlices, takeSlices } from './access.js';
import { checkBounds } from './bounds.js';
import { INDEX_TYPES, checkTypeAmong, embedding, renormRows } from './embedding.js';

/** In the order of the integers by which ATen names them. */
const MODES = ['sum', 'mean', 'max'];

interface Bags {
  readonly weight: Tensor;
  readonly indices: Tensor;
  readonly offsets: Tensor;
  readonly scale_grad_by_freq: boolean;
  readonly mode: number;
  readonly sparse: boolean;
  readonly per_sample_weights: Tensor | null;
  readonly include_last_offset: boolean;
  /** Negative for none. */
  readonly padding_idx: number;
}

function checkOffsets(offsets: Tensor, length: number): void {
  const starts = numbersOf(offsets);
  if (starts.length === 0) return;
  const last = starts[starts.length - 1];
  check(
    starts[0] === 0,
    `offsets[0] has to be 0, i.e., the first sequence in the mini-batch has to start from position 0. However, got ${starts[0]}\n` +
      `[ ${typeString(offsets.dtype)}{} ]`,
  );
  check(last <= length, `offsets[-1] can not be greater than input's length ${length} but got offsets[-1] of ${last}`);
  check(
    starts.every((start, bag) => bag === 0 || start >= starts[bag - 1]),
    'embedding_bag: offsets must not decrease',
  );
}

function checkBags({ weight, indices, offsets, mode, per_sample_weights: scales, include_last_offset }: Bags): void {
  check(mode >= 0 && mode < MODES.length, 'mode has to be one of sum, mean or max');
  check(indices.ndim === 1, `input has to be a 1D Tensor, but got Tensor of dimension ${indices.ndim}`);
  check(offsets.ndim === 1, `offsets has to be a 1D Tensor, but got Tensor of dimension ${offsets.ndim}`);
  check(weight.ndim === 2, `weight has to be a 2D Tensor, but got Tensor of dimension ${weight.ndim}`);
  checkTypeAmong('embedding_bag', "#1 'indices'", indices, INDEX_TYPES);
  checkTypeAmong('embedding_bag', "#1 'weight'", weight, [float16, bfloat16, float32, float64]);
  checkOffsets(offsets, indices.numel());
  if (scales !== null) {
    check(MODES[mode] === 'sum', "embedding_bag: per_sample_weights only supported with mode='sum'");
    check(
      scales.dtype === weight.dtype,
      "Expected tensor for argument #1 'weight' to have the same type as tensor for argument #1 'per_sample_weights'; " +
        `but type ${typeString(weight.dtype)} does not equal ${typeString(scales.dtype)} (while checking arguments for embedding_bag)`,
    );
    check(sameShape(scales.sizes, indices.sizes), 'embedding_bag: per_sample_weights must have the shape of the input');
  }
  check(!include_last_offset || offsets.numel() >= 1, 'include_last_offset: number of offset should be at least 1');
}

/** Whether PyTorch would use its fused kernel, which has its own wording and ends the last bag at the last offset. */
function isFused({ weight, mode, padding_idx }: Bags): boolean {
  return MODES[mode] !== 'max' && weight.dtype !== float64 && weight.strides[1] === 1 && padding_idx < 0;
}

function checkRows(bags: Bags): void {
  const { weight, indices } = bags;
  const count = weight.sizes[0];
  checkBounds(indices, 0, count, (row) =>
    isFused(bags)
      ? `Index ${numbersOf(indices).indexOf(row)} of input takes value ${row} which is not in the valid range [0, ${count})`
      : `embedding_bag: Expected idx >= 0 && idx < num_embeddings but found idx to be ${row}`,
  );
}

/** For each bag and column, the first of its rows that holds the maximum. An empty bag gets the count of rows. */
function winningRows(rows: Tensor, bags: Tensor, bagCount: number): Tensor {
  const [count, width] = rows.sizes;
  // As in PyTorch, a NaN wins where it opens a bag, and loses anywhere else.
  const isNan = rows.isnan();
  const keys = rows
    .masked_fill(isNan, -Infinity)
    .masked_fill_(isNan.logical_and_(runStarts(bags, 0).unsqueeze(1)), Infinity);
  const maxima = keys.new_full([bagCount, width], -Infinity).index_reduce_(0, bags, keys, 'amax');
  const wins = keys.eq(maxima.index_select(0, bags));
  const candidates = iota(count).unsqueeze(1).where(wins, count);
  return candidates.new_full([bagCount, width], count).index_reduce_(0, bags, candidates, 'amin');
}

/** Reads `source` at `winners`, in which the position just past its end gives zero. */
function pick(source: Tensor, winners: Tensor): Tensor {
  const count = source.sizes[0];
  if (count === 0) return source.sum(0).expand(winners.sizes).contiguous();
  return source.gather(0, winners.clamp_max(count - 1)).masked_fill(winners.eq(count), 0);
}

interface Sorted {
  /** The bag of each index, and the size of each bag. */
  readonly owners: Int32Array;
  readonly counts: Int32Array;
  /** For each index that counts, the row that goes to its bag. */
  readonly mixing: Mixing;
  /** Their positions, unless they are the first so many. */
  readonly places: Int32Array | null;
}

function sortedIntoBags(args: Bags, bagCount: number): Sorted {
  const rows = copyOf(args.indices, int32).storage.read(int32) as Int32Array;
  const starts = numbersOf(args.offsets).subarray(0, isFused(args) ? undefined : bagCount);
  const [owners, counts] = [new Int32Array(rows.length).fill(-1), new Int32Array(bagCount)];
  let used = 0;
  for (let bag = 0; bag < starts.length; bag++) {
    const end = bag + 1 < starts.length ? starts[bag + 1] : rows.length;
    owners.fill(bag, starts[bag], end);
    if (bag < bagCount) used += counts[bag] = end - starts[bag];
  }
  const padding = args.padding_idx;
  if (padding < 0) {
    return {
      owners,
      counts,
      mixing: { to: owners.subarray(0, used), from: rows.subarray(0, used), weights: null },
      places: null,
    };
  }
  const [places, to, from] = range(3).map(() => new Int32Array(used));
  let kept = 0;
  for (let i = 0; i < used; i++) {
    if (rows[i] === padding) counts[owners[i]]--;
    else {
      places[kept] = i;
      to[kept] = owners[i];
      from[kept++] = rows[i];
    }
  }
  const mixing = { to: to.subarray(0, kept), from: from.subarray(0, kept), weights: null };
  return { owners, counts, mixing, places: places.subarray(0, kept) };
}

/** Adds up rows of a table without first gathering them, where the adapter can. */
function rowSums({ to, from }: Mixing, inputs: number, outputs: number): LinearMap {
  const summing = (targets: Int32Array, sources: Int32Array, count: number) => (table: Tensor) => {
    const out = newTensor([count, table.sizes[1]], computeType(table.dtype));
    if (prims.mix(out, table, 0, { to: targets, from: sources, weights: null })) return out;
    const [written, read] = [targets, sources].map((positions) => fromNumbers(positions, [positions.length], int32));
    return putSlices(out, 0, written, castTo(takeSlices(table, 0, read), out.dtype), 'sum');
  };
  return { forward: summing(to, from, outputs), adjoint: summing(from, to, inputs) };
}

/** The reduced bags, the bag of each index, the size of each bag, and for `max` the winning rows of `weight`. */
function reduceBags(given: Bags): [Tensor, Tensor, Tensor, Tensor] {
  const indexType = promoteTypes(given.indices.dtype, given.offsets.dtype);
  const args = { ...given, indices: given.indices.to(indexType), offsets: given.offsets.to(indexType) };
  const { weight, offsets, mode, per_sample_weights: scales } = args;
  checkBags(args);
  const bagCount = offsets.numel() - Number(args.include_last_offset);
  if (bagCount > 0) checkRows(args);

  const { owners, counts, places, mixing } = sortedIntoBags(args, bagCount);
  const vector = (values: Int32Array): Tensor => fromNumbers(values, [values.length], indexType);
  const extras = [vector(owners), vector(counts)] as const;
  const finished = (totals: Tensor): [Tensor, Tensor, Tensor, Tensor] => {
    const result = MODES[mode] === 'mean' ? totals.div(extras[1].clamp_min(1).unsqueeze(1)) : totals;
    return [result.to(weight.dtype), ...extras, extras[1]];
  };
  if (MODES[mode] !== 'max' && scales === null && !args.scale_grad_by_freq && !args.sparse)
    return finished(applyMap('embedding_bag', rowSums(mixing, weight.sizes[0], bagCount), weight));
  const [bags, used] = [vector(mixing.to).to(int64), vector(mixing.from)];
  const rows = embedding(weight, used, -1, args.scale_grad_by_freq, args.sparse);
  if (MODES[mode] === 'max') {
    const winners = winningRows(rows.detach(), bags, bagCount);
    return [pick(rows, winners), ...extras, pick(used.unsqueeze(1).expand(rows.sizes), winners)];
  }
  const terms = rows.to(computeType(weight.dtype));
  const counted = (all: Tensor): Tensor =>
    places ? all.index_select(0, vector(places)) : all.narrow(0, 0, used.numel());
  const weighted = scales === null ? terms : terms.mul(counted(scales).unsqueeze(1));
  return finished(terms.new_zeros([bagCount, weight.sizes[1]]).index_add_(0, bags, weighted));
}

/** `embedding_bag` with a padding index that is a position, or -1 for none. */
export const _embedding_bag: Sig._embedding_bag = op(
  aten(
    '_embedding_bag(Tensor weight, Tensor indices, Tensor offsets, bool scale_grad_by_freq=False, int mode=0, bool sparse=False, Tensor? per_sample_weights=None, bool include_last_offset=False, int padding_idx=-1) -> (Tensor, Tensor, Tensor, Tensor)',
    { forms: [], forward: reduceBags },
  ),
);

/** Another name for `_embedding_bag`. */
export const _embedding_bag_forward_only: Sig._embedding_bag_forward_only = alias(
  '_embedding_bag_forward_only',
  _embedding_bag,
);

/** `nn.functional.embedding_bag` as ATen has it: `mode` is 0, 1 or 2, and three tensors of bookkeeping follow the result. */
export const embedding_bag: Sig.embedding_bag = op(
  aten(
    'embedding_bag(Tensor weight, Tensor indices, Tensor offsets, bool scale_grad_by_freq=False, int mode=0, bool sparse=False, Tensor? per_sample_weights=None, bool include_last_offset=False) -> (Tensor, Tensor, Tensor, Tensor)',
    { forward: (args) => reduceBags({ ...args, padding_idx: -1 }) },
  ),
  aten(
    'embedding_bag.padding_idx(Tensor weight, Tensor indices, Tensor offsets, bool scale_grad_by_freq, int mode, bool sparse, Tensor? per_sample_weights, bool include_last_offset, int? padding_idx) -> (Tensor, Tensor, Tensor, Tensor)',
    {
      forward(args) {
        const padding = args.padding_idx;
        if (padding === null) return reduceBags({ ...args, padding_idx: -1 });
        const count = args.weight.size(0);
        check(
          padding >= -count && padding < count,
          `padding_idx must be within the number of embeddings, -${count} through ${count - 1}, but got ${padding}`,
        );
        return reduceBags({ ...args, padding_idx: padding < 0 ? padding + count : padding });
      },
    },
  ),
);

/** Where each bag starts. A 2-d input has one bag in each row. */
function startsOf(input: Tensor, offsets: Tensor | null): Tensor {
  if (input.ndim === 2) {
    checkValue(
      offsets === null,
      'if input is 2D, then offsets has to be None, as input is treated is a mini-batch of fixed length sequences. ' +
        "However, found offsets of type <class 'torch.Tensor'>",
    );
    return arange(0, input.numel(), input.sizes[1], { dtype: input.dtype });
  }
  checkValue(input.ndim === 1, `input has to be 1D or 2D Tensor, but got Tensor of dimension ${input.ndim}`);
  checkValue(offsets !== null, 'offsets has to be a 1D Tensor but got None');
  checkValue(offsets.ndim === 1, 'offsets has to be a 1D Tensor');
  return offsets;
}

/**
 * Looks up rows of `weight` and takes the `'sum'`, `'mean'` or `'max'` of each bag of them. A bag is a row of a 2-d
 * `input`, or the part of a 1-d one from each of `offsets` to the next. Indices equal to `padding_idx` are left out.
 */
export const nn_embedding_bag: Sig.nn_embedding_bag = op(
  python(
    'nn_embedding_bag(Tensor input, Tensor weight, Tensor? offsets=None, float? max_norm=None, float norm_type=2, bool scale_grad_by_freq=False, str mode="mean", bool sparse=False, Tensor? per_sample_weights=None, bool include_last_offset=False, int? padding_idx=None) -> Tensor',
    {
      forward(args) {
        const { max_norm, scale_grad_by_freq, mode, sparse, per_sample_weights: scales } = args;
        let { input, weight } = args;
        if (weight.dtype === int64 && input.dtype.is_floating_point) {
          warn(
            'Argument order of nn.functional.embedding_bag was changed. Usage `embedding_bag(weight, input, ...)` is ' +
              'deprecated, and should now be `embedding_bag(input, weight, ...)`.',
          );
          [input, weight] = [weight, input];
        }
        checkValue(
          scales === null || sameShape(scales.sizes, input.sizes),
          () =>
            `embedding_bag: If per_sample_weights (${formatSize(scales?.sizes ?? [])}) is not None, then it must have the ` +
            `same shape as the input (${formatSize(input.sizes)})`,
        );
        checkValue(weight.ndim === 2, `weight has to be a 2D Tensor, but got Tensor of dimension ${weight.ndim}`);
        const starts = startsOf(input, args.offsets);
        checkValue(MODES.includes(mode), 'mode has to be one of sum, mean or max');
        checkValue(
          mode !== 'max' || !scale_grad_by_freq,
          'max mode does not support scaling the gradient by the frequency',
        );
        checkValue(mode !== 'max' || !sparse, 'max mode does not support sparse weights');
        if (max_norm !== null) renormRows(weight.detach(), input, max_norm, args.norm_type);
        checkImplemented(
          scales === null || mode === 'sum',
          "embedding_bag: per_sample_weights was not None. per_sample_weights is only supported for mode='sum' " +
            `(got mode='${mode}'). Please open a feature request on GitHub.`,
        );
        return embedding_bag(weight, input.reshape(-1), starts, {
          scale_grad_by_freq,
          mode: MODES.indexOf(mode),
          sparse,
          per_sample_weights: scales?.reshape(-1) ?? null,
          include_last_offset: args.include_last_offset && input.ndim === 1,
          padding_idx: args.padding_idx,
        })[0];
      },
    },
  ),
);
