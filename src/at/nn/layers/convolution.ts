import { type Dynamic, type Tensor, checkValue, formatShape, formatSize } from '../../core/index.js';
import { type Bound, type Values, signature } from '../../dispatch/python-signature.js';
import * as F from '../functional.js';
import type { Parameter } from '../parameter.js';
import { formatSetting } from '../repr.js';
import { layer, newParameter, perDimension, publish, resetAffine } from './layer.js';

function checkGroups({ in_channels, out_channels, groups }: Bound<'Conv' | 'ConvTranspose'>): void {
  checkValue(groups > 0, 'groups must be a positive integer');
  checkValue(in_channels % groups === 0, 'in_channels must be divisible by groups');
  checkValue(out_channels % groups === 0, 'out_channels must be divisible by groups');
}

export class Conv extends layer(
  'Conv',
  `int in_channels, int out_channels, int|int[] kernel_size, int|int[] stride=1, int|int[]|str padding=0,
   int|int[] dilation=1, int groups=1, bool bias=True, str padding_mode="zeros", Device? device=None,
   ScalarType? dtype=None`,
  'in_channels out_channels kernel_size= stride= padding? dilation? groups? bias? padding_mode?',
) {
  declare kernel_size: readonly number[];
  declare stride: readonly number[];
  declare padding: readonly number[] | string;
  declare dilation: readonly number[];
  declare weight: Parameter;

  /** @internal */
  protected override build(args: Bound<'Conv'>): void {
    const { in_channels, out_channels, padding, groups, padding_mode, bias, dtype } = args;
    for (const key of ['kernel_size', 'stride', 'dilation'] as const) this[key] = perDimension(args[key], this.rank);
    checkGroups(args);
    if (typeof padding === 'string') {
      checkValue(
        ['valid', 'same'].includes(padding),
        `Invalid padding string '${padding}', should be one of {'valid', 'same'}`,
      );
      checkValue(
        padding === 'valid' || this.stride.every((step) => step === 1),
        "padding='same' is not supported for strided convolutions",
      );
    } else this.padding = perDimension(padding, this.rank);
    checkValue(
      ['zeros', 'reflect', 'replicate', 'circular'].includes(padding_mode),
      `padding_mode must be one of {'zeros', 'reflect', 'replicate', 'circular'}, but got padding_mode='${padding_mode}'`,
    );
    Object.assign(this, { transposed: false, output_padding: perDimension(0, this.rank) });
    this.weight = newParameter([out_channels, in_channels / groups, ...this.kernel_size], dtype);
    this.bias = bias ? newParameter([out_channels], dtype) : null;
    this.reset_parameters();
  }

  reset_parameters(): void {
    resetAffine(this.weight, this.bias);
  }

  /** The convolution with another weight and bias, for subclasses that compute theirs. */
  _conv_forward(input: Tensor, weight: Tensor, bias: Tensor | null): Tensor {
    const { stride, padding, dilation, groups, padding_mode } = this;
    const convolve = [F.conv1d, F.conv2d, F.conv3d][this.rank - 1];
    if (padding_mode === 'zeros') {
      return typeof padding === 'string'
        ? convolve(input, weight, bias, stride, padding, dilation, groups)
        : convolve(input, weight, bias, stride, padding, dilation, groups);
    }
    const totals =
      typeof padding === 'string'
        ? this.kernel_size.map((size, i) => (padding === 'same' ? dilation[i] * (size - 1) : 0))
        : padding.map((side) => 2 * side);
    const sides = totals.reverse().flatMap((total) => [total >> 1, total - (total >> 1)]);
    return convolve(F.pad(input, sides, padding_mode), weight, bias, stride, 0, dilation, groups);
  }

  override forward(input: Tensor, ..._more: Dynamic[]): Tensor {
    return this._conv_forward(input, this.weight, this.bias);
  }
}

/** Slides trained kernels over a sequence. */
export class Conv1d extends Conv {
  /** @internal */
  static override readonly rank = 1;
}

/** Slides trained kernels over an image. */
export class Conv2d extends Conv {
  /** @internal */
  static override readonly rank = 2;
}

/** Slides trained kernels over a volume. */
export class Conv3d extends Conv {
  /** @internal */
  static override readonly rank = 3;
}

const bindTransposed = signature('ConvTranspose.forward', 'Tensor input, int[]? output_size=None');

export class ConvTranspose extends layer(
  'ConvTranspose',
  `int in_channels, int out_channels, int|int[] kernel_size, int|int[] stride=1, int|int[] padding=0,
   int|int[] output_padding=0, int groups=1, bool bias=True, int|int[] dilation=1, str padding_mode="zeros",
   Device? device=None, ScalarType? dtype=None`,
  'in_channels out_channels kernel_size= stride= padding? dilation? output_padding? groups? bias?',
) {
  declare kernel_size: readonly number[];
  declare stride: readonly number[];
  declare padding: readonly number[];
  declare output_padding: readonly number[];
  declare dilation: readonly number[];
  declare weight: Parameter;

  /** @internal */
  protected override build(args: Bound<'ConvTranspose'>): void {
    const { in_channels, out_channels, groups, padding_mode, bias, dtype } = args;
    for (const key of ['kernel_size', 'stride', 'padding', 'output_padding', 'dilation'] as const) {
      this[key] = perDimension(args[key], this.rank);
    }
    checkValue(padding_mode === 'zeros', `Only "zeros" padding mode is supported for ${this._get_name()}`);
    checkGroups(args);
    Object.assign(this, { transposed: true });
    this.weight = newParameter([in_channels, out_channels / groups, ...this.kernel_size], dtype);
    this.bias = bias ? newParameter([out_channels], dtype) : null;
    this.reset_parameters();
  }

  reset_parameters(): void {
    resetAffine(this.weight, this.bias);
  }

  /** @internal The `output_padding` that gives a wanted size. */
  private paddingFor(input: Tensor, output_size: readonly number[]): number[] {
    const { rank, stride, padding, dilation, kernel_size } = this;
    const leading = input.ndim === rank + 2 ? 2 : 1;
    const wanted = output_size.slice(output_size.length === leading + rank ? leading : 0);
    checkValue(
      wanted.length === rank,
      `ConvTranspose${rank}D: for ${input.ndim}D input, output_size must have ${rank} or ${leading + rank} elements ` +
        `(got ${wanted.length})`,
    );
    const least = wanted.map(
      (_, i) => (input.size(leading + i) - 1) * stride[i] - 2 * padding[i] + dilation[i] * (kernel_size[i] - 1) + 1,
    );
    const most = least.map((size, i) => size + stride[i] - 1);
    checkValue(
      wanted.every((size, i) => size >= least[i] && size <= most[i]),
      `requested an output size of ${formatSetting(wanted)}, but valid sizes range from ${formatShape(least)} to ` +
        `${formatShape(most)} (for an input of ${formatSize(input.sizes.slice(2))})`,
    );
    return wanted.map((size, i) => size - least[i]);
  }

  override forward(...values: Values<'ConvTranspose.forward'>): Tensor {
    const { input, output_size } = bindTransposed(values, `${this._get_name()}.forward`);
    const extra = output_size ? this.paddingFor(input, output_size) : this.output_padding;
    const convolve = [F.conv_transpose1d, F.conv_transpose2d, F.conv_transpose3d][this.rank - 1];
    return convolve(input, this.weight, this.bias, this.stride, this.padding, extra, this.groups, this.dilation);
  }
}

/** The adjoint of a convolution over a sequence, which upsamples by `stride`. */
export class ConvTranspose1d extends ConvTranspose {
  /** @internal */
  static override readonly rank = 1;
}

/** The adjoint of a convolution over an image, which upsamples by `stride`. */
export class ConvTranspose2d extends ConvTranspose {
  /** @internal */
  static override readonly rank = 2;
}

/** The adjoint of a convolution over a volume, which upsamples by `stride`. */
export class ConvTranspose3d extends ConvTranspose {
  /** @internal */
  static override readonly rank = 3;
}

publish({ Conv1d, Conv2d, Conv3d, ConvTranspose1d, ConvTranspose2d, ConvTranspose3d });
