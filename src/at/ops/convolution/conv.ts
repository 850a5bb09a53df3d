import { type Shape, type Tensor, check, formatShape, warn } from '../../core/index.js';
import { type Overload, type Sig, aten, atenOf, op } from '../../dispatch/index.js';
import { checkSizes } from '../creation/filled.js';
import { constant_pad_nd } from '../padding/pad.js';
import { isImage } from '../resampling/images.js';
import { type ConvolutionArguments, checkParameterTypes, checkSameRank } from './checks.js';
import { convolution } from './convolution.js';

type Arguments<Padding> = Omit<ConvolutionArguments, 'padding' | 'transposed'> & { readonly padding: Padding };
type RealConvolution = (input: Tensor, weight: Tensor, bias: Tensor | null) => Tensor;

/** Extends a convolution of real batches to complex and unbatched images. */
function convolve(
  name: string,
  spatial: number,
  { input, weight, bias }: Arguments<unknown>,
  real: RealConvolution,
): Tensor {
  check(
    isImage(input, spatial),
    () =>
      `Expected ${spatial + 1}D (unbatched) or ${spatial + 2}D (batched) input to ${name}, but got input of size: ${formatShape(input.sizes)}`,
  );
  const batch = input.ndim === spatial + 2 ? input : input.unsqueeze(0);
  const result = input.dtype.is_complex ? convolveComplex(batch, weight, bias, real) : real(batch, weight, bias);
  return batch === input ? result : result.squeeze(0);
}

/** Three real convolutions, by Gauss's trick for a complex product. */
function convolveComplex(input: Tensor, weight: Tensor, bias: Tensor | null, real: RealConvolution): Tensor {
  checkParameterTypes(input, weight, bias);
  const both = (tensor: Tensor): Tensor => tensor.real.add(tensor.imag);
  const reals = real(input.real, weight.real, bias && bias.real);
  const imags = real(input.imag, weight.imag, null);
  const mixed = real(both(input), both(weight), bias && both(bias));
  return reals.sub(imags).add(mixed.sub(reals).sub(imags).mul({ real: 0, imag: 1 }));
}

/** Pads so that the result is as large as the input. An odd element goes at the end. */
function convolveSame(
  input: Tensor,
  weight: Tensor,
  bias: Tensor | null,
  { stride, dilation, groups }: Arguments<string>,
): Tensor {
  const spatial = weight.ndim - 2;
  check(spatial > 0, 'weight should have at least three dimensions');
  check(groups > 0, 'non-positive groups is not supported');
  checkSameRank(input, weight, '');
  for (const [name, { length }] of Object.entries({ stride, dilation })) {
    check(length === 1 || length === spatial, () => `${name} cannot broadcast to ${spatial} dimensions`);
  }
  check(
    stride.every((step) => step === 1),
    "padding='same' is not supported for strided convolutions",
  );
  const totals = weight.sizes.slice(2).map((length, d) => (dilation[d] ?? dilation[0]) * (length - 1));
  const uneven = totals.toReversed().flatMap((total) => [Math.min(total % 2, 0), Math.max(total % 2, 0)]);
  let padded = input;
  if (uneven.some((extra) => extra !== 0)) {
    warn(
      "Using padding='same' with even kernel lengths and odd dilation may require a zero-padded copy of the input be created",
    );
    padded = constant_pad_nd(input, uneven);
  }
  return convolution(
    padded,
    weight,
    bias,
    stride,
    totals.map((total) => Math.trunc(total / 2)),
    dilation,
    false,
    [0],
    groups,
  );
}

function convOverloads(spatial: number): Overload[] {
  const name = `conv${spatial}d`;
  const ints = `SymInt[${spatial}]`;
  const schema = (overload: string, padding: string): string =>
    `${name}${overload}(Tensor input, Tensor weight, Tensor? bias=None, ${ints} stride=1, ${padding}, ${ints} dilation=1, SymInt groups=1) -> Tensor`;
  const zeros = Array<number>(spatial).fill(0);
  return [
    atenOf<Arguments<Shape>>(schema('', `${ints} padding=0`), {
      forms: ['function', 'nn'],
      forward(args) {
        const { input, bias, stride, padding, dilation, groups } = args;
        check(
          bias === null || bias.dtype === input.dtype,
          () => `Input type (${input.dtype.cppName}) and bias type (${bias?.dtype.cppName}) should be the same`,
        );
        return convolve(name, spatial, args, (x, w, b) =>
          convolution(x, w, b, stride, padding, dilation, false, zeros, groups),
        );
      },
    }),
    atenOf<Arguments<string>>(schema('.padding', 'str padding="valid"'), {
      forms: ['function', 'nn'],
      forward: (args) =>
        convolve(name, spatial, args, (x, w, b) => {
          if (args.padding === 'same') return convolveSame(x, w, b, args);
          check(args.padding === 'valid', () => `Invalid padding string: '${args.padding}'`);
          return convolution(x, w, b, args.stride, [0], args.dilation, false, [0], args.groups);
        }),
    }),
  ];
}

function transposedOverload(spatial: number): Overload {
  const name = `conv_transpose${spatial}d`;
  const ints = `SymInt[${spatial}]`;
  return atenOf<Arguments<Shape>>(
    `${name}${spatial > 1 ? '.input' : ''}(Tensor input, Tensor weight, Tensor? bias=None, ${ints} stride=1, ${ints} padding=0, ${ints} output_padding=0, SymInt groups=1, ${ints} dilation=1) -> Tensor`,
    {
      forms: ['function', 'nn'],
      forward(args) {
        const { stride, padding, dilation, output_padding, groups } = args;
        return convolve(name, spatial, args, (x, w, b) =>
          convolution(x, w, b, stride, padding, dilation, true, output_padding, groups),
        );
      },
    },
  );
}

/** Slides `weight` [out, channels / groups, k] along `input` [batch?, channels, length]. `padding` may be `'same'` or `'valid'`. */
export const conv1d: Sig.conv1d = op(...convOverloads(1));

/** Slides `weight` [out, channels / groups, kH, kW] over `input` [batch?, channels, H, W]. `padding` may be `'same'` or `'valid'`. */
export const conv2d: Sig.conv2d = op(...convOverloads(2));

/** Slides `weight` [out, channels / groups, kD, kH, kW] through `input` [batch?, channels, D, H, W]. `padding` may be `'same'` or `'valid'`. */
export const conv3d: Sig.conv3d = op(...convOverloads(3));

/** The transpose of `conv1d`, with `weight` [channels, out / groups, k]. `output_padding` lengthens the result's end. */
export const conv_transpose1d: Sig.conv_transpose1d = op(transposedOverload(1));

/** The transpose of `conv2d`, with `weight` [channels, out / groups, kH, kW]. `output_padding` lengthens the result's ends. */
export const conv_transpose2d: Sig.conv_transpose2d = op(transposedOverload(2));

/** The transpose of `conv3d`, with `weight` [channels, out / groups, kD, kH, kW]. `output_padding` lengthens the result's ends. */
export const conv_transpose3d: Sig.conv_transpose3d = op(transposedOverload(3));

/** A 1-d convolution of `input` [time, batch, channels] with `weight` [k, channels, out]. */
export const conv_tbc: Sig.conv_tbc = op(
  aten('conv_tbc(Tensor self, Tensor weight, Tensor bias, int pad=0) -> Tensor', {
    forms: ['function', 'nn'],
    forward({ self, weight, bias, pad }) {
      check(self.ndim === 3, 'Input must have 3 dims: time, batch, in_channel');
      check(weight.ndim === 3, 'Weight tensor must have 3 dims: kernel_width, in_channels, out_channels.');
      check(bias.ndim === 1, 'Bias must be 1-D');
      check(self.sizes[2] === weight.sizes[1], 'Input dim 2 (input channels) is not == dim 1 in the weight tensor');
      check(weight.sizes[2] === bias.sizes[0], 'Bias size must equal dim 2 in the weight tensor (output channels).');
      const sizes = [self.sizes[0] + 2 * pad - weight.sizes[0] + 1, self.sizes[1], bias.sizes[0]];
      checkSizes(sizes);
      const cast = bias.to(self.dtype);
      if (sizes.includes(0) || self.numel() === 0 || weight.numel() === 0) return cast.expand(sizes).clone();
      check(
        self.dtype === weight.dtype,
        () => `self and mat2 must have the same dtype, but got ${self.dtype.scalarName} and ${weight.dtype.scalarName}`,
      );
      return conv1d(constant_pad_nd(self.permute(1, 2, 0), [pad, pad]), weight.permute(2, 1, 0), cast)
        .permute(2, 0, 1)
        .contiguous();
    },
  }),
);
