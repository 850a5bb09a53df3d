/** Batches of sequences of different lengths. */
import { Tensor, check, checkType, checkValue, int64, numbersOf, range, typeName } from '../../core/index.js';
import { type Values, signature, withSignature } from '../../dispatch/python-signature.js';
import * as torch from '../../generated/namespaces/torch.js';
import { pad_sequence as padSequences } from '../../ops/padding/sequences.js';

const bindPacked = signature(
  'PackedSequence',
  'Tensor data, Tensor batch_sizes, Tensor? sorted_indices=None, Tensor? unsorted_indices=None',
);

/** Sequences without padding: every first element, then every second one, and so on, the longest sequence first. */
export class PackedSequence {
  readonly data: Tensor;
  /** How many sequences reach each step. */
  readonly batch_sizes: Tensor;
  /** Where each sequence stood in the batch, unless the batch came sorted. */
  readonly sorted_indices: Tensor | null;
  /** The inverse of `sorted_indices`. */
  readonly unsorted_indices: Tensor | null;

  constructor(...values: Values<'PackedSequence'>) {
    const { data, batch_sizes, sorted_indices, unsorted_indices } = bindPacked(values, 'new PackedSequence');
    this.data = data;
    this.batch_sizes = batch_sizes;
    this.sorted_indices = sorted_indices;
    this.unsorted_indices = unsorted_indices ?? sorted_indices?.argsort() ?? null;
  }
}

/** For a descending list, how many of its entries exceed 0, 1, 2 and so on. It turns lengths into batch sizes, and back. */
function conjugate(descending: ArrayLike<number>): number[] {
  let count = descending.length;
  return range(descending[0]).map((level) => {
    while (descending[count - 1] <= level) count--;
    return count;
  });
}

/** The rows of a flattened `[steps, batch]` grid that a packed sequence holds. */
function packedRows(batchSizes: readonly number[]): Tensor {
  const rows = batchSizes.flatMap((size, step) => range(size).map((i) => step * batchSizes[0] + i));
  return torch.tensor(rows, { dtype: int64 });
}

/** Drops the padding of a batch. Unless `enforce_sorted` is false, the longest sequence must come first. */
export const pack_padded_sequence = withSignature(
  'pack_padded_sequence',
  'Tensor input, Tensor|int[] lengths, bool batch_first=False, bool enforce_sorted=True',
  ({ input, lengths: given, batch_first, enforce_sorted }) => {
    const unsorted = given instanceof Tensor ? given.to(int64) : torch.tensor(given, { dtype: int64 });
    const [sorted, order] = enforce_sorted ? [unsorted, null] : unsorted.sort({ descending: true });
    check(input.numel() > 0, 'Cannot pack empty tensors.');
    const steps = batch_first ? input.transpose(0, 1) : input;
    check(
      sorted.ndim === 1,
      `'lengths' argument should be a 1D CPU int64 tensor, but got ${sorted.ndim}D cpu Long tensor`,
    );
    const [lengths, batch] = [numbersOf(sorted), steps.size(1)];
    check(
      lengths.length === batch,
      `Expected \`len(lengths)\` to be equal to batch_size, but got ${lengths.length} (batch_size=${batch})`,
    );
    check(
      lengths[batch - 1] > 0,
      "Length of all samples has to be greater than 0, but found an element in 'lengths' that is <= 0",
    );
    check(
      lengths.every((length, i) => i === 0 || length <= lengths[i - 1]),
      '`lengths` array must be sorted in decreasing order when `enforce_sorted` is True. You can pass ' +
        '`enforce_sorted=False` to pack_padded_sequence and/or pack_sequence to sidestep this requirement if you do ' +
        'not need ONNX exportability.',
    );
    check(lengths[0] <= steps.sizes[0], `Expected lengths of at most ${steps.sizes[0]}, but got ${lengths[0]}`);
    const batchSizes = conjugate(lengths);
    const data = (order ? steps.index_select(1, order) : steps).flatten(0, 1).index_select(0, packedRows(batchSizes));
    return new PackedSequence(data, torch.tensor(batchSizes), order);
  },
);

/** Pads a packed sequence again. Gives the batch, in its first order, and the lengths. */
export const pad_packed_sequence = withSignature(
  'pad_packed_sequence',
  'Any<PackedSequence> sequence, bool batch_first=False, Scalar padding_value=0, int? total_length=None',
  ({ sequence, batch_first, padding_value, total_length }): [padded: Tensor, lengths: Tensor] => {
    checkType(sequence instanceof PackedSequence, () => `expected a PackedSequence, but got ${typeName(sequence)}`);
    const { data, unsorted_indices: order } = sequence;
    const batchSizes = [...numbersOf(sequence.batch_sizes)];
    const steps = total_length ?? batchSizes.length;
    checkValue(
      steps >= batchSizes.length,
      'Expected total_length to be at least the length of the longest sequence in input, but got ' +
        `total_length=${steps} and max sequence length being ${batchSizes.length}`,
    );
    const grid = data.new_full([steps * batchSizes[0], ...data.sizes.slice(1)], padding_value);
    const filled = grid.index_copy_(0, packedRows(batchSizes), data).unflatten(0, [steps, batchSizes[0]]);
    const [padded, lengths] = [batch_first ? filled.transpose(0, 1) : filled, torch.tensor(conjugate(batchSizes))];
    return order
      ? [padded.index_select(batch_first ? 0 : 1, order), lengths.index_select(0, order)]
      : [padded, lengths];
  },
);

/** Stacks sequences, padding each to the length of the longest. */
export const pad_sequence = withSignature(
  'pad_sequence',
  'Tensor[]|Tensor sequences, bool batch_first=False, float padding_value=0, str padding_side="right"',
  ({ sequences, ...options }) => padSequences(sequences instanceof Tensor ? sequences.unbind(0) : sequences, options),
);

/** Cuts a padded batch into its sequences. */
export const unpad_sequence = withSignature(
  'unpad_sequence',
  'Tensor padded_sequences, Tensor lengths, bool batch_first=False',
  ({ padded_sequences, lengths, batch_first }) => {
    const [sequences, ends] = [padded_sequences.unbind(batch_first ? 0 : 1), numbersOf(lengths)];
    checkValue(ends.length === sequences.length, `expected ${sequences.length} lengths, but got ${ends.length}`);
    return sequences.map((sequence, i) => sequence.index`:${ends[i]}`.clone());
  },
);

/** Packs a list of sequences. */
export const pack_sequence = withSignature(
  'pack_sequence',
  'Tensor[] sequences, bool enforce_sorted=True',
  ({ sequences, enforce_sorted }) =>
    pack_padded_sequence(
      pad_sequence(sequences),
      sequences.map((sequence) => sequence.size(0)),
      { enforce_sorted },
    ),
);

/** The list of sequences in a packed one. */
export function unpack_sequence(packed_sequences: PackedSequence): Tensor[] {
  return unpad_sequence(...pad_packed_sequence(packed_sequences));
}
