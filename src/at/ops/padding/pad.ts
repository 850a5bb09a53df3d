import {
  NotImplementedError,
  Scalar,
  type Shape,
  type Tensor,
  check,
  checkFits,
  checkImplemented,
  formatShape,
  isNumber,
  newTensor,
  prims,
  range,
  stridesInFormat,
  suggestedFormat,
} from '../../core/index.js';
import { type Overload, type Sig, aten, atenOf, op } from '../../dispatch/index.js';
import { checkSizes } from '../creation/filled.js';
import { allPositive, checkImageKernel, formatOf, isFilledImage, isImage, labelled } from '../resampling/images.js';
import { applyMap } from '../resampling/linear-map.js';
import { copyTaps, separableMap } from '../resampling/taps.js';
import { slice } from '../views/slice.js';
import { type Edge, type Sides, edgeMap } from './edges.js';

/** The amounts before and after each of the last `count` dimensions. PyTorch lists them from the last dimension back. */
function sidesOf(pad: Shape, count: number): Sides[] {
  return range(count).map((d) => [pad[2 * (count - 1 - d)] ?? 0, pad[2 * (count - 1 - d) + 1] ?? 0]);
}

/** Pads with `value`. `pad` holds the amounts before and after each dimension, from the last back; a negative one crops. */
export const constant_pad_nd: Sig.constant_pad_nd = op(
  aten('constant_pad_nd(Tensor self, SymInt[] pad, Scalar value=0) -> Tensor', {
    forward({ self, pad, value }) {
      check(pad.length % 2 === 0, () => `Length of pad must be even but instead it equals ${pad.length}`);
      check(
        pad.length <= 2 * self.ndim,
        () =>
          `Length of pad should be no more than twice the number of dimensions of the input. Pad length is ${pad.length}while the input has ${self.ndim}dimensions.`,
      );
      const sides = sidesOf(pad, self.ndim);
      const cropped = sides.reduce((part, [before, after], dim) => {
        const rest = before < 0 ? part.narrow(dim, -before, part.sizes[dim] + before) : part;
        return after < 0 ? rest.narrow(dim, 0, rest.sizes[dim] + after) : rest;
      }, self);
      if (pad.every((amount) => amount <= 0)) return cropped.clone();
      checkFits(value, self.dtype);
      const sizes = sides.map(([before, after], dim) => before + self.sizes[dim] + after);
      const out = newTensor(sizes, self.dtype, stridesInFormat(sizes, suggestedFormat(self)));
      prims.pad(
        out,
        cropped,
        sides.map(([before]) => Math.max(before, 0)),
        value,
      );
      return out;
    },
    backward: {
      self: (g, { pad }) =>
        constant_pad_nd(
          g,
          pad.map((amount) => -amount),
        ),
    },
  }),
);

function checkPaddedSize(edge: Edge, image: Shape, padded: Shape): void {
  const input = (): string => labelled('', [...'DHW'], image, ', ');
  const output = (): string => `Calculated output ${labelled('', [...'DHW'], padded)}`;
  if (edge === 'replication' && image.length > 1) {
    check(allPositive(padded), () => `${output()} must be >= 1 in every dimension (input ${input()})`);
  }
  check(Math.max(...padded) > 0, () => `input (${input().replace(', H', ' H')}) is too small. ${output()}`);
}

function padEdges(edge: Edge, spatial: number, input: Tensor, padding: Shape): Tensor {
  const name = `${edge}_pad${spatial}d`;
  check(
    padding.length === 2 * spatial,
    () => `padding size is expected to be ${2 * spatial}, but got: ${padding.length}`,
  );
  check(
    isFilledImage(input, spatial),
    () =>
      `Expected ${spatial + 1}D or ${spatial + 2}D (batch mode) tensor with possibly 0 batch size and other non-zero dimensions for input, but got: ${formatShape(input.sizes)}`,
  );
  const image = input.sizes.slice(-spatial);
  const sides = sidesOf(padding, spatial);
  for (let back = 1; edge === 'reflection' && back <= spatial; back++) {
    check(
      Math.max(...sides[spatial - back]) < image[spatial - back],
      () =>
        `Argument #${2 + 2 * back}: Padding size should be less than the corresponding input dimension, but got: padding (${sides[spatial - back].join(', ')}) at dimension ${input.ndim - back} of input ${formatShape(input.sizes)}`,
    );
  }
  const padded = sides.map(([before, after], d) => before + image[d] + after);
  checkPaddedSize(edge, image, padded);
  checkSizes([...input.sizes.slice(0, -spatial), ...padded]);
  checkImageKernel(name, input, spatial, isNumber);
  return applyMap(name, edgeMap(edge, sides, formatOf(input, spatial)), input);
}

function edgeOverload(edge: Edge, spatial: number): Overload {
  return atenOf<{ self: Tensor; padding: Shape }>(
    `${edge}_pad${spatial}d(Tensor self, SymInt[${2 * spatial}] padding) -> Tensor`,
    {
      forms: [],
      forward: ({ self, padding }) => padEdges(edge, spatial, self, padding),
    },
  );
}

/** Pads the last dimension with a mirror image, which does not repeat the edge. */
export const reflection_pad1d: Sig.reflection_pad1d = op(edgeOverload('reflection', 1));

/** Pads the last 2 dimensions with a mirror image, which does not repeat the edge. */
export const reflection_pad2d: Sig.reflection_pad2d = op(edgeOverload('reflection', 2));

/** Pads the last 3 dimensions with a mirror image, which does not repeat the edge. */
export const reflection_pad3d: Sig.reflection_pad3d = op(edgeOverload('reflection', 3));

/** Pads the last dimension with copies of the edge. */
export const replication_pad1d: Sig.replication_pad1d = op(edgeOverload('replication', 1));

/** Pads the last 2 dimensions with copies of the edge. */
export const replication_pad2d: Sig.replication_pad2d = op(edgeOverload('replication', 2));

/** Pads the last 3 dimensions with copies of the edge. */
export const replication_pad3d: Sig.replication_pad3d = op(edgeOverload('replication', 3));

function padCircular(input: Tensor, pad: Shape): Tensor {
  const spatial = Math.floor(pad.length / 2);
  check(
    spatial > 0 && isImage(input, spatial),
    () =>
      `Invalid padding size, expected 1 or 2 non-padded dimensions, which would be equivalent to padding of length ${2 * (input.ndim - 1)} or ${2 * (input.ndim - 2)} respectively but got ${pad.length}`,
  );
  const taps = sidesOf(pad, spatial).map(([before, after], d) => {
    const size = input.size(d - spatial);
    check(Math.max(before, after) <= size, 'Padding value causes wrapping around more than once.');
    check(before + size + after >= 0, 'Negative padding value is resulting in an empty dimension');
    // What wraps around is what is left after cropping.
    const kept = size + Math.min(before, 0) + Math.min(after, 0);
    if (kept < 0) {
      // PyTorch's error comes from copying the cropped input into the middle of the result.
      const middle = (tensor: Tensor, start: number, end: number): Tensor =>
        slice(tensor, d - spatial, Math.max(start, 0), tensor.size(d - spatial) - Math.max(end, 0));
      const result = input.new_empty(input.sizes.with(d - spatial, before + size + after));
      middle(result, before, after).copy_(middle(input, -before, -after));
    }
    check(
      Math.max(before, after) <= kept,
      'unsupported operation: some elements of the input tensor and the written-to tensor refer to a single memory location. Please clone() the tensor before performing the operation.',
    );
    return copyTaps(
      size,
      before + size + after,
      (i) => ((i + kept - Math.max(before, 0)) % kept) - Math.min(before, 0),
    );
  });
  return applyMap('_pad_circular', separableMap(taps), input);
}

/** Pads the last dimensions with elements from their other end. */
export const _pad_circular: Sig._pad_circular = op(
  aten('_pad_circular(Tensor self, SymInt[] pad) -> Tensor', {
    forms: [],
    forward: ({ self, pad }) => padCircular(self, pad),
  }),
);

/**
 * Pads by the amounts in `pad`: before and after each dimension, from the last back. A negative amount crops.
 * `mode` is `'constant'`, `'reflect'`, `'replicate'` or `'circular'`.
 */
export const pad: Sig.pad = op(
  aten('pad(Tensor self, SymInt[] pad, str mode="constant", float? value=None) -> Tensor', {
    forms: ['nn'],
    forward({ self, pad, mode, value }) {
      checkImplemented(
        ['constant', 'reflect', 'replicate', 'circular'].includes(mode),
        () => `Unrecognised padding mode ${mode}`,
      );
      check(pad.length % 2 === 0, 'Padding length must be divisible by 2');
      check(
        pad.length <= 2 * self.ndim,
        () =>
          `Padding length should be less than or equal to two times the input dimension but got padding length ${pad.length} and input of dimension ${self.ndim}`,
      );
      if (mode === 'constant') return constant_pad_nd(self, pad, Scalar.float(value ?? 0));
      check(value === null || value === 0, () => `Padding mode "${mode}" doesn't take in value argument`);
      const spatial = pad.length / 2;
      if (spatial < 1 || spatial > 3 || !isImage(self, spatial)) {
        throw new NotImplementedError(
          `Padding size ${pad.length} is not supported for ${self.ndim}D input tensor.\n` +
            'Supported combinations for non-constant padding:\n' +
            '  - 2D or 3D input: padding size = 2 (pads last dimension)\n' +
            '  - 3D or 4D input: padding size = 4 (pads last 2 dimensions)\n' +
            '  - 4D or 5D input: padding size = 6 (pads last 3 dimensions)',
        );
      }
      return mode === 'circular'
        ? padCircular(self, pad)
        : padEdges(mode === 'reflect' ? 'reflection' : 'replication', spatial, self, pad);
    },
  }),
);
