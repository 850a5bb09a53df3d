import {
  type Shape,
  type Tensor,
  check,
  checkKernel,
  contiguous_format,
  fromNumbers,
  int32,
  int64,
  newTensor,
  numbersOf,
  prims,
  wrapDim,
} from '../../core/index.js';
import { type Sig, aten, op } from '../../dispatch/index.js';
import { checkSizes } from '../creation/filled.js';

/** Lengthens a list to `rank` with leading ones. */
const padded = (sizes: Shape, rank: number): number[] => [
  ...Array<number>(Math.max(rank - sizes.length, 0)).fill(1),
  ...sizes,
];

/** The shape in which each dimension of a repeated tensor is a pair: which copy, and where in it. */
const paired = (sizes: Shape, repeats: Shape): number[] =>
  padded(sizes, repeats.length).flatMap((size, dim) => [repeats[dim], size]);

const single = (sizes: Shape, repeats: Shape): number[] => paired(sizes, padded([], repeats.length));

/** Copies of the whole tensor side by side, `repeats[d]` along each dimension. Extra counts add leading dimensions. */
export const repeat: Sig.repeat = op(
  aten('repeat(Tensor self, SymInt[] repeats) -> Tensor', {
    forms: ['method'],
    forward({ self, repeats }) {
      check(
        repeats.length >= self.ndim,
        'Number of dimensions of repeat dims can not be smaller than number of dimensions of tensor',
      );
      const sizes = padded(self.sizes, repeats.length).map((size, dim) => size * repeats[dim] + 0);
      checkSizes(sizes);
      const out = newTensor(sizes, self.dtype);
      if (out.numel() > 0) prims.copy(out.view(paired(self.sizes, repeats)), self.view(single(self.sizes, repeats)));
      return out;
    },
    backward: {
      self: (g, { self, repeats }) =>
        g.reshape(paired(self.sizes, repeats)).sum_to_size(single(self.sizes, repeats)).reshape(self.sizes),
    },
  }),
);

/** `repeat`, where missing leading counts are 1. */
export const tile: Sig.tile = op(
  aten('tile(Tensor self, SymInt[] dims) -> Tensor', {
    forms: ['function', 'method'],
    forward: ({ self, dims }) => self.repeat(padded(dims, self.ndim)),
  }),
);

function repeatedPositions(repeats: Tensor, expected: number | null): Tensor {
  checkKernel('repeat_interleave_cpu', repeats.dtype, (dtype) => dtype === int64 || dtype === int32);
  check(repeats.ndim === 1, 'repeat_interleave only accept 1D vector as repeat');
  const counts = numbersOf(repeats);
  if (expected !== null && counts.length > 0) checkSizes([expected]);
  check(
    counts.every((count) => count >= 0),
    'repeats can not be negative',
  );
  const total = counts.reduce((sum, count) => sum + count, 0);
  check(counts.length === 0 || total === (expected ?? total), 'allocated size does not match required size');
  const positions = new Float64Array(total);
  for (let i = 0, end = 0; i < counts.length; i++) positions.fill(i, end, (end += counts[i]));
  return fromNumbers(positions, [total], repeats.dtype);
}

/**
 * Repeats each position along `dim`, or each element of the flattened tensor, next to itself.
 * Given counts alone, it repeats their positions.
 */
export const repeat_interleave: Sig.repeat_interleave = op(
  aten(
    'repeat_interleave.self_Tensor(Tensor self, Tensor repeats, int? dim=None, *, SymInt? output_size=None) -> Tensor',
    {
      forms: ['function', 'method'],
      forward({ self, repeats, dim, output_size }) {
        const input = dim === null ? self.flatten() : self;
        check(repeats.ndim <= 1, 'repeats must be 0-dim or 1-dim tensor');
        const size = input.size(dim ?? 0);
        check(
          repeats.numel() === 1 || repeats.sizes[0] === size,
          () =>
            'repeats must have the same size as input along dim, but got ' +
            `repeats.size(0) = ${repeats.sizes[0]} and input.size(${dim ?? 0}) = ${size}`,
        );
        return input.index_select(dim ?? 0, repeatedPositions(repeats.expand([size]), output_size));
      },
    },
  ),
  aten(
    'repeat_interleave.self_int(Tensor self, SymInt repeats, int? dim=None, *, SymInt? output_size=None) -> Tensor',
    {
      forms: ['function', 'method'],
      forward({ self, repeats, dim, output_size }) {
        const input = dim === null ? self.flatten() : self;
        const at = wrapDim(dim ?? 0, self.ndim);
        check(repeats >= 0, 'Repeats must be non-negative');
        const spread = input.unsqueeze(at + 1).expand(input.sizes.toSpliced(at + 1, 0, repeats));
        const total = repeats * input.sizes[at];
        check(
          total === (output_size ?? total),
          () => `repeat_interleave: Invalid output_size, expected ${total} but got ${output_size}`,
        );
        return spread.clone(contiguous_format).flatten(at, at + 1);
      },
    },
  ),
  aten('repeat_interleave.Tensor(Tensor repeats, *, SymInt? output_size=None) -> Tensor', {
    forward: ({ repeats, output_size }) => repeatedPositions(repeats, output_size),
    backward: null,
  }),
);
