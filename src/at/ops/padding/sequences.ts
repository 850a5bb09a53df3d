import { check } from '../../core/index.js';
import { type Sig, aten, op } from '../../dispatch/index.js';
import { cat, stack } from '../shapes/join.js';

/** Stacks sequences, padding each to the length of the longest. */
export const pad_sequence: Sig.pad_sequence = op(
  aten(
    'pad_sequence(Tensor[] sequences, bool batch_first=False, float padding_value=0.0, str padding_side="right") -> Tensor',
    {
      forms: [],
      forward({ sequences, batch_first, padding_value, padding_side }) {
        check(sequences.length > 0, 'received an empty list of sequences');
        check(
          padding_side === 'left' || padding_side === 'right',
          `Expected padding_side to be one of left or right, but got ${padding_side}.`,
        );
        const [{ sizes, dtype }] = sequences;
        const longest = sequences.reduce((most, sequence) => Math.max(most, sequence.size(0)), 0);
        const padded = sequences.map((sequence) => {
          const body = sequence.to(dtype).expand([-1, ...sizes.slice(1)]);
          const padding = body.new_full([longest - sequence.sizes[0], ...sizes.slice(1)], padding_value);
          return cat(padding_side === 'right' ? [body, padding] : [padding, body]);
        });
        return stack(padded, batch_first ? 0 : 1);
      },
    },
  ),
);
